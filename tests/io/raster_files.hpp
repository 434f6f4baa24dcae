// The fixture of the tests of rasters. GDAL and ncgen write their files, and GDAL reads halocell's.
#pragma once

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <cstring>

#include "base/process.hpp"
#include "io/rasters/raster.hpp"
#include "plan/tile.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {

inline constexpr double kGap = NAN;

inline auto are_values(const std::vector<double>& values) {
  return ::testing::Pointwise(::testing::NanSensitiveDoubleEq(), values);
}

/// Whole numbers below `limit`, with no two rows or slices alike.
inline std::vector<double> sample_values(const Point& size, Index limit = 251) {
  std::vector<double> values;
  for_each_point(Box::of_size(size), [&](const Point& p) {
    values.push_back(real((7 * p[kX] + 13 * p[kY] + p[kX] * p[kY] / 3 + 29 * p[kZ]) % limit));
  });
  return values;
}

/// All its frames, read in pieces of this size.
inline std::vector<double> values_of(const io::Raster& raster, const Point& piece = {23, 7, 2}) {
  const Box whole = Box::of_size(raster.shape().size);
  std::vector<double> all(whole.cells() * raster.shape().frames);
  for (Index frame = 0; frame < raster.shape().frames; ++frame) {
    for_each_piece(whole, piece, [&](const Box& box) {
      std::vector<double> part(box.cells(), -7777);
      raster.read(box, frame, part);
      for_each_point(box,
                     [&](const Point& p) { all[frame * whole.cells() + whole.index_of(p)] = part[box.index_of(p)]; });
    });
  }
  return all;
}

/// Of all files, by this process so far.
inline Index bytes_read() {
  const std::string counts = read_file("/proc/self/io");
  return std::stoll(counts.substr(counts.find(' ')));
}

class RasterFiles : public ::testing::Test {
 protected:
  void SetUp() override {
    for (const char* name : {"gdal_translate", "ncgen"}) {
      if (!find_program(name)) SKIP_FOR_WANT_OF(name);
    }
  }

  /// A word that starts with @ is a file of the folder.
  std::string tool(const std::string& command) const {
    std::vector<std::string> words = split(trimmed(command), " ");
    std::erase(words, "");
    for (std::string& word : words) word = word.starts_with('@') ? file(word.substr(1)) : replaced(word, "~", " ");
    const ProgramResult result = run_program(find_program(words[0]).value_or(words[0]),
                                             {words.begin() + 1, words.end()}, {"GDAL_PAM_ENABLED=NO"});
    EXPECT_TRUE(result.succeeded) << command << "\n" << result.err;
    return result.out;
  }

  /// Its bands lie along z.
  void by_gdal(const std::string& name, const std::string& options, const Point& size,
               const std::vector<double>& values) const {
    folder.write("in.raw", {reinterpret_cast<const char*>(values.data()), sizeof(double) * values.size()});
    folder.write("in.hdr", fmt::format("ENVI\nsamples = {}\nlines = {}\nbands = {}\ndata type = 5\ninterleave = bsq\n"
                                       "byte order = 0\n",
                                       size[kX], size[kY], size[kZ]));
    tool(fmt::format("gdal_translate -q {} @in.raw @{}", options, name));
  }

  void by_ncgen(const std::string& name, const std::string& kind, const std::string& text) const {
    folder.write("in.cdl", "netcdf x {\n" + text + "\n}\n");
    tool(fmt::format("ncgen -k {} -o @{} @in.cdl", kind, name));
  }

  std::vector<double> values_by_gdal(const std::string& name) const {
    tool("gdal_translate -q -of ENVI -ot Float64 -co INTERLEAVE=BSQ @" + name + " @out.raw");
    const std::string bytes = read_file(folder / "out.raw");
    std::vector<double> values(bytes.size() / sizeof(double));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }
  nlohmann::json info(const std::string& name) const { return nlohmann::json::parse(tool("gdalinfo -json @" + name)); }

  std::string file(const std::string& name) const { return folder / name; }
  std::unique_ptr<io::Raster> open(const std::string& name, int dimensions = 2) const {
    return io::open_raster(file(name), dimensions);
  }
  std::vector<double> values(const std::string& name, int dimensions = 2) const {
    return values_of(*open(name, dimensions));
  }
  Georeference place(const std::string& name) const {
    return open(name)->shape().georeference.value_or(Georeference{});
  }

  void expect_refusal(const std::string& name, const std::string& words) const {
    ::testing::internal::CaptureStderr();
    EXPECT_THAT([&] { values(name); }, is_refused_with(words));
    EXPECT_THAT([&] { values(name); }, is_refused_with(io::raster_file(file(name))));
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  }
  void cut(const std::string& name, Index bytes) const {
    std::filesystem::resize_file(folder / name, std::filesystem::file_size(folder / name) - bytes);
  }

  ScratchFiles folder;
};

}  // namespace halocell::test
