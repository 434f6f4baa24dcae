#include "base/file_kind.hpp"

#include <algorithm>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell {
namespace {

using namespace std::string_view_literals;

struct FileKind {
  std::string_view name;
  std::vector<std::string_view> extensions;
  /// None for text.
  std::vector<std::string_view> starts = {};
};

const std::vector<FileKind>& file_kinds() {
  static const std::vector<FileKind> kinds{
      {"a TIFF or GeoTIFF image", {".tif", ".tiff"}, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}},
      {"a PNG picture", {".png"}, {"\x89PNG"}},
      {"a JPEG picture", {".jpg", ".jpeg"}, {"\xFF\xD8\xFF"}},
      {"a GIF picture", {".gif"}, {"GIF87a", "GIF89a"}},
      {"a BMP picture", {".bmp"}},
      {"a WebP picture", {".webp"}},
      {"a Netpbm picture", {".pbm", ".pgm", ".ppm"}, {"P1\n", "P2\n", "P3\n", "P4\n", "P5\n", "P6\n"}},
      {"an SVG drawing", {".svg"}},
      {"a PDF document", {".pdf"}, {"%PDF-"}},
      {"a web page", {".html", ".htm"}},
      {"a NetCDF file", {".nc"}, {"CDF\1", "CDF\2", "CDF\5"}},
      {"an HDF5 file", {".h5", ".hdf5"}, {kHdf5Magic}},
      {"a NumPy array", {".npy"}, {"\x93NUMPY"}},
      {"a MATLAB file", {".mat"}, {"MATLAB 5", "MATLAB 7"}},
      {"a FITS image", {".fits"}, {"SIMPLE  ="}},
      {"a GRIB file", {".grib", ".grib2"}, {"GRIB"}},
      {"an Esri ASCII grid", {".asc"}, {"ncols ", "NCOLS "}},
      {"a shapefile", {".shp"}, {"\0\0\x27\n"sv}},
      {"a VTK file", {".vtk", ".vti"}, {"# vtk DataFile"}},
      {"a Parquet table", {".parquet"}, {"PAR1"}},
      {"a Python pickle", {".pkl", ".pickle"}, {"\x80\2", "\x80\3", "\x80\4", "\x80\5"}},
      {"a spreadsheet", {".xlsx", ".xls", ".ods"}},
      {"a CSV table", {".csv"}},
      {"a table with tabs", {".tsv"}},
      {"a JSON file", {".json"}},
      {"an XML file", {".xml", ".xdmf", ".xmf"}},
      {"an RLE pattern", {".rle"}},
      {"a zip or .npz archive", {".zip", ".npz"}, {"PK\3\4"}},
      {"a gzip archive", {".gz"}, {"\x1F\x8B"}},
      {"a bzip2 archive", {".bz2"}, {"BZh9"}},
      {"an xz archive", {".xz"}, {"\xFD\x37zXZ"}},
      {"a Zstandard archive", {".zst"}, {"\x28\xB5\x2F\xFD"}},
      {"a 7-Zip archive", {".7z"}, {"7z\xBC\xAF"}},
      {"a tar archive", {".tar", ".tgz"}},
      {"a compiled program", {}, {"\177ELF"}}};
  return kinds;
}

bool is_utf16(std::string_view start) {
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ||
         (start.size() >= 4 && (start[0] == 0) != (start[1] == 0) && (start[0] == 0) == (start[2] == 0) &&
          (start[1] == 0) == (start[3] == 0));
}

}  // namespace

std::string first_bytes(const std::filesystem::path& path) {
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return {};
  std::string bytes(16, '\0');
  bytes.resize(std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

void check_is_text(std::string_view bytes, const std::string& name) {
  const auto refusal = [&](std::string_view kind) {
    return InputError("{} is {}, which halocell does not read here", name, kind);
  };
  for (const FileKind& kind : file_kinds()) {
    if (std::ranges::any_of(kind.starts, [&](std::string_view start) { return bytes.starts_with(start); }))
      throw refusal(kind.name);
  }
  if (is_utf16(bytes)) throw InputError("{} is UTF-16: save it as UTF-8 or ASCII", name);
  if (bytes.substr(0, 64).find('\0') == std::string_view::npos) return;
  const std::optional<std::string_view> named = kind_by_name(name);
  if (named) throw InputError("{} is named as {}, but has NUL bytes where halocell needs text", name, *named);
  throw refusal("a binary file");
}

std::optional<std::string_view> kind_by_name(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  for (const FileKind& kind : file_kinds()) {
    if (std::ranges::count(kind.extensions, extension) > 0) return kind.name;
  }
  return std::nullopt;
}

void check_extension(const std::filesystem::path& path, std::string_view extension) {
  const std::optional<std::string_view> promised = kind_by_name(path);
  const std::optional<std::string_view> written = kind_by_name(fmt::format("a{}", extension));
  if (!promised || promised == written) return;
  throw InputError("{} is the name of {}, and this output is {}: end its name in {}", path.string(), *promised,
                   *written, extension);
}

}  // namespace halocell
