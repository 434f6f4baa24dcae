#include "base/error.hpp"
#include "simulation/formulas/formula_graph.hpp"
#include "tests/fuzz/target.hpp"

// Text is refused with an InputError, or gives a formula that can be worked out, and that adds nothing when read again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using halocell::simulation::FormulaGraph;
  FormulaGraph graph;
  const auto parse = [&] {
    const auto named = [&](const std::string& name) {
      return graph.input(name, 0, name.starts_with('t') ? FormulaGraph::kConstant : FormulaGraph::kSample);
    };
    return halocell::simulation::parse_formula({reinterpret_cast<const char*>(data), size}, named, graph);
  };
  FormulaGraph::Id root = 0;
  try {
    root = parse();
  } catch (const halocell::InputError&) {
    return 0;
  }
  const std::size_t nodes = graph.size();
  halocell::test::require(nodes <= 2 * size, "a formula has at most two nodes for each character");
  halocell::test::require(parse() == root && graph.size() == nodes, "equal formulas share their nodes");
  std::vector<double> values;
  const auto leaf = [&](const FormulaGraph::Node& node) {
    halocell::test::require(node.level == FormulaGraph::kConstant || node.level == graph[root].level,
                            "no formula has both a sample's value and a mean");
    return 0.5;
  };
  graph.evaluate(graph.needed({&root, 1}), leaf, values);
  return 0;
}
