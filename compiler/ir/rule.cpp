#include "compiler/ir/rule.hpp"

#include "base/digest.hpp"
#include "compiler/ir/lowering.hpp"
#include "compiler/ir/observable.hpp"
#include "compiler/ir/parameters.hpp"

namespace halocell {

std::vector<Observable> Rule::observables() const {
  return {{"density", [](const Histogram& histogram) { return histogram.density(); }}};
}

std::string Rule::title() const {
  const Parameters values = parameters();
  return values.empty() ? name() : name() + " (" + format_parameters(values) + ")";
}

std::string Rule::identity() const { return source().empty() ? title() : title() + " " + digest(source()); }

int Rule::planes() const { return planes_for(states()); }

const Lowering& Rule::lowering() const {
  std::call_once(lowered_->once, [&] { lowered_->lowering = std::make_shared<Lowering>(lower()); });
  return *lowered_->lowering;
}

}  // namespace halocell
