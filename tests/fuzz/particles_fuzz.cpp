#include <cmath>

#include "base/error.hpp"
#include "tests/fuzz/target.hpp"
#include "workloads/vlasov/particle_source.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  const test::MemoryFile file(data, size);
  try {
    const workloads::vlasov::ParticleSource source = workloads::vlasov::open_particles(file.path());
    test::require(source.count > 0 && std::cmp_less(source.count, size), "the file holds its particles");
    std::vector<api::VlasovParticle> all(source.count);
    source.read(0, all);
    for (const auto& [r, w, l, n] : all)
      test::require(r > 0 && l >= 0 && n >= 0 && std::isfinite(w * w), "each particle can be evolved");
    std::vector<api::VlasovParticle> rest(source.count - source.count / 2);
    source.read(source.count / 2, rest);
    test::require(std::equal(rest.rbegin(), rest.rend(), all.rbegin()), "a piece has the same particles as the whole");
  } catch (const InputError&) {
  }
  return 0;
}
