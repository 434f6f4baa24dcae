#include "workloads/vlasov/particle_source.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "io/arrays/npy_file.hpp"
#include "io/arrays/stored_number.hpp"

namespace halocell::workloads::vlasov {
namespace {

using api::VlasovParticle;

constexpr std::array kParticleColumns{&VlasovParticle::r, &VlasovParticle::w, &VlasovParticle::l, &VlasovParticle::n};

const char* fault_of(const VlasovParticle& particle) {
  const auto& [r, w, l, n] = particle;
  if (!std::isfinite(r) || !std::isfinite(w) || !std::isfinite(l) || !std::isfinite(n)) return "each must be finite";
  if (r <= 0) return "r must be above 0";
  if (l < 0) return "L must not be negative";
  if (n < 0) return "n must not be negative";
  const double per_r = 1 / r;
  return std::isfinite(w * w + l * per_r * per_r) ? nullptr : "its energy is too large for a double";
}

template <class Number>
void read_rows(const io::NpyFile& file, const io::NpyFile::Sheet& sheet, Index first, std::span<VlasovParticle> to) {
  const bool swapped = file.columns().front().swapped;
  const auto value = [&](const char* line, Index place) {
    return static_cast<double>(+io::number_at<Number>(line + place * sheet.item_bytes, swapped));
  };
  const Box rows = Box::rectangle(0, first, kParticleColumns.size(), std::ssize(to));
  file.for_each_line(sheet, rows, [&](Point start, const char* line) {
    if (!file.by_columns()) {
      to[start[kY] - first] = {value(line, 0), value(line, 1), value(line, 2), value(line, 3)};
      return;
    }
    for (Index i = 0; i < std::ssize(to); ++i) to[i].*kParticleColumns[start[kX]] = value(line, i);
  });
}

}  // namespace

void ParticleSource::read(Index first, std::span<VlasovParticle> to) const {
  fill(first, to);
  for (const VlasovParticle& particle : to) {
    if (const char* fault = fault_of(particle)) {
      throw InputError("{}: row {} has (r, w, L, n) = ({}, {}, {}, {}), and {}", name, first + (&particle - to.data()),
                       particle.r, particle.w, particle.l, particle.n, fault);
    }
  }
}

ParticleSource open_particles(const std::filesystem::path& path) {
  const auto file = std::make_shared<const io::NpyFile>(path);
  const std::vector<Index>& shape = file->shape();
  if (file->is_structured())
    file->fail("the array is structured, and must be a plain one with a row (r, w, L, n) for each particle");
  if (shape.size() != 2 || shape.back() != std::ssize(kParticleColumns) || shape.front() < 1) {
    file->fail(fmt::format("the array's shape is ({}), and must be (particles, 4), with one or more rows (r, w, L, n)",
                           fmt::join(shape, ", ")));
  }
  const io::NpyFile::Sheet sheet = file->sheet(2);
  if (sheet.size[kZ] != 1) file->fail("the array holds replicas, and not particles");
  return {path.string(), shape.front(), [file, sheet](Index first, std::span<VlasovParticle> to) {
            io::with_number_type(file->columns().front().field.type,
                                 [&]<class Number>(Number) { read_rows<Number>(*file, sheet, first, to); });
          }};
}

ParticleSource particles_in(std::span<const VlasovParticle> particles) {
  if (particles.empty()) throw InputError("the array has no particles");
  return {"the array", std::ssize(particles), [particles](Index first, std::span<VlasovParticle> to) {
            std::ranges::copy(particles.subspan(first, to.size()), to.begin());
          }};
}

}  // namespace halocell::workloads::vlasov
