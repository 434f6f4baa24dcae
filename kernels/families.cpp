// The table of kernel families.
#include <array>

#include "base/error.hpp"
#include "kernels/bit_sliced/family.hpp"
#include "kernels/bit_sliced/tiled_family.hpp"
#include "kernels/convolution/family.hpp"
#include "kernels/fields/family.hpp"
#include "kernels/reference/family.hpp"
#include "kernels/staged/family.hpp"
#include "kernels/streamed/family.hpp"

namespace halocell {
namespace {

template <class Family>
std::shared_ptr<const KernelFamily> if_accepted(const KernelRequest& request) {
  return Family::accepts(request) ? std::make_shared<Family>(request) : nullptr;
}

/// The first that accepts a rule runs it.
constexpr std::array kFamilies{
    if_accepted<kernels::ConvolutionKernel>, if_accepted<kernels::FieldKernel>,
    if_accepted<kernels::ReferenceKernel>,   if_accepted<kernels::TiledKernel>,
    if_accepted<kernels::BitSlicedKernel>,   if_accepted<kernels::StagedKernel>,
    if_accepted<kernels::StreamedKernel>,
};

}  // namespace

std::shared_ptr<const KernelFamily> choose_kernel(const KernelRequest& request) {
  for (const auto make : kFamilies) {
    if (auto kernel = make(request)) return kernel;
  }
  throw Failure("no kernel runs {}", request.problem.rule->name());
}

}  // namespace halocell
