// Stands in for the NCCL transport in a build without it.
#include "comm/libraries.hpp"
#include "comm/transports/transport.hpp"

namespace halocell::comm {
namespace {

constexpr const char* kAbsent = "this halocell was built without NCCL";

}  // namespace

std::unique_ptr<Transport> make_nccl_transport(const std::vector<Port>& /*ports*/, const World& /*world*/) {
  throw InputError("{}", kAbsent);
}

std::optional<std::string> why_no_nccl() { return kAbsent; }

std::string nccl_version() { throw Failure("{}", kAbsent); }

}  // namespace halocell::comm
