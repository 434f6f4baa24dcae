#include "workloads/elements/gmsh.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "base/error.hpp"
#include "base/sourced.hpp"
#include "base/text.hpp"
#include "workloads/elements/gmsh_cursor.hpp"

namespace halocell::workloads::fem {
namespace {

struct GmshType {
  Index number;
  Index nodes;
  bool is_volume = false;
};

/// The two that are taken, and the points, lines, triangles and quadrangles up to the fifth order.
constexpr auto kGmshTypes = std::to_array<GmshType>(
    {{4, 4, true}, {6, 6, true}, {15, 1},  {1, 2},   {8, 3},   {26, 4},  {27, 5},  {28, 6}, {2, 3},
     {9, 6},       {20, 9},      {21, 10}, {22, 12}, {23, 15}, {24, 15}, {25, 21}, {3, 4},  {10, 9},
     {16, 8},      {36, 16},     {37, 25}, {38, 36}, {39, 12}, {40, 16}, {41, 20}});

std::string_view without_mark(std::string_view file) {
  return file.substr(file.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

void check_is_gmsh(std::string_view start) {
  const std::string_view first = GmshCursor(without_mark(start)).word();
  if (first == "$MeshFormat" || first == "$Comments") return;
  if (first.empty()) throw InputError("the file is empty");
  throw InputError(
      "it begins with {}, and a Gmsh mesh begins with $MeshFormat. 'gmsh -3 FILE.geo' meshes a geometry, and "
      "meshio writes a mesh with file_format=\"gmsh\"",
      in_quotes(first));
}

class GmshReader {
 public:
  explicit GmshReader(std::string_view file) : in_(without_mark(file)) {}

  TaggedMesh read() && {
    for (std::string_view word = in_.word(); !word.empty(); word = in_.word()) {
      if (!word.starts_with('$') || word.starts_with("$End"))
        in_.fail(fmt::format("{} stands where a section should begin", in_quotes(word)));
      read_section(word.substr(1));
    }
    if (!has_elements_) throw InputError("there is no section $Elements: the file is cut short, or holds no mesh");
    if (mesh_.element_tags.empty()) {
      throw InputError(
          "there is no tetrahedron or prism in it. Mesh with 'gmsh -3', and if the geometry has physical groups, put "
          "its volumes in one: Gmsh saves nothing else");
    }
    return std::move(mesh_);
  }

 private:
  void read_section(std::string_view name) {
    in_.enter_section(name);
    if (name == "PartitionedEntities") read_ghost_entities();
    const bool is_nodes = name == "Nodes" || name == "ParametricNodes";
    if (name != "MeshFormat" && name != "Elements" && !is_nodes) return in_.skip_section();
    in_.end_line();
    if (name == "MeshFormat") {
      read_format();
    } else if (version_ == 0) {
      in_.fail("the section $MeshFormat must come first");
    } else if (is_nodes) {
      version_ == 2 ? read_node_list(name != "Nodes") : read_blocks(&GmshReader::read_node_block);
    } else {
      version_ == 2 ? read_element_list() : read_blocks(&GmshReader::read_element_block);
      has_elements_ = true;
    }
    in_.end_section();
  }

  void read_format() {
    if (version_ != 0) in_.fail("a second mesh begins here, and a file must have only one");
    const std::string_view version = in_.word();
    if (version != "4.1" && version != "2.2" && version != "2.1" && version != "2.0" && version != "2") {
      in_.fail(
          fmt::format("the format's version is {}, and must be 4.1 or 2.2: 'gmsh FILE -save -format msh41' converts it",
                      in_quotes(version)));
    }
    version_ = version == "4.1" ? 4 : 2;
    const Index form = in_.written_whole();
    const Index size_bytes = in_.written_whole();
    if (form > 1 || (form == 1 && size_bytes != 8 && (version_ == 2 || size_bytes != 4)))
      in_.fail("the version must be followed by 0 8 for text, or 1 8 for binary");
    in_.end_line();
    if (form == 1) in_.begin_binary(size_bytes);
  }

  /// One partition's file may have copies of its neighbours' elements, which are not its own.
  void read_ghost_entities() {
    in_.end_line();
    in_.size();  // The count of partitions.
    for (Index left = in_.size(); left > 0; --left) {
      ghost_entities_.insert(in_.int32());
      in_.int32();  // Its partition.
    }
  }

  Position read_position() { return {in_.real_number(), in_.real_number(), in_.real_number()}; }
  void skip_reals(Index count) {
    for (Index i = 0; i < count; ++i) in_.real_number();
  }

  GmshType read_type() {
    const Index number = in_.int32();
    const auto* type = std::ranges::find(kGmshTypes, number, &GmshType::number);
    if (type != kGmshTypes.end()) return *type;
    const char* name = number == 5 ? "hexahedra" : number == 7 ? "pyramids" : "elements of a higher order, or unknown";
    in_.fail(fmt::format("there are {} (type {}). Only first-order tetrahedra and prisms are taken (types 4 and 6)",
                         name, number));
  }

  void read_corners(const GmshType& type) {
    corners_.resize(type.nodes);
    for (std::int64_t& corner : corners_) corner = version_ == 2 ? in_.count32() : in_.size();
    in_.end_record();
  }

  // Version 4.1 has a block for each entity. `read_block` gives the count that it has read.
  void read_blocks(Index (GmshReader::*read_block)()) {
    const Index blocks = in_.size();
    const Index declared = in_.size();
    for (int i = 0; i < 2; ++i) in_.size();  // The least and greatest tags.
    Index found = 0;
    for (Index block = 0; block < blocks; ++block) found += (this->*read_block)();
    if (found != declared)
      in_.fail(fmt::format("the section declares {} items, and its blocks have {}", declared, found));
  }

  Index read_node_block() {
    const Index dimension = in_.count32();
    in_.int32();
    const bool is_parametric = in_.int32() != 0;
    const Index count = in_.size();
    const std::size_t first = mesh_.nodes.size();
    for (Index i = 0; i < count; ++i) mesh_.nodes.push_back({in_.size()});
    for (TaggedMesh::Node& node : std::span(mesh_.nodes).subspan(first)) {
      node.position = read_position();
      skip_reals(is_parametric && dimension < 3 ? dimension : 0);
      in_.end_record();
    }
    return count;
  }

  Index read_element_block() {
    in_.int32();  // The entity's dimension.
    const bool is_ghost = ghost_entities_.contains(in_.int32());
    const GmshType type = read_type();
    const Index count = in_.size();
    for (Index i = 0; i < count; ++i) {
      const Index tag = in_.size();
      read_corners(type);
      if (type.is_volume && !is_ghost) mesh_.add_element(tag, corners_);
    }
    return count;
  }

  // Version 2.2 has plain lists, whose lengths are text.
  void read_node_list(bool is_parametric) {
    const Index count = in_.written_whole();
    in_.end_line();
    for (Index i = 0; i < count; ++i) {
      mesh_.nodes.push_back({in_.count32(), read_position()});
      if (is_parametric) {
        const Index dimension = in_.count32();
        in_.int32();
        skip_reals(dimension < 3 ? dimension : 0);
      }
      in_.end_record();
    }
  }

  void read_element_list() {
    Index left = in_.written_whole();
    in_.end_line();
    while (left > 0) {
      const Index written_tag = in_.is_binary() ? 0 : in_.count32();
      const GmshType type = read_type();
      const Index alike = in_.is_binary() ? in_.count32() : 1;
      const Index labels = in_.count32();
      if (alike > left) in_.fail("the section has more elements than it declares");
      for (Index i = 0; i < alike; ++i) {
        const Index tag = in_.is_binary() ? in_.count32() : written_tag;
        for (Index label = 0; label < labels; ++label) in_.int32();
        read_corners(type);
        if (type.is_volume) mesh_.add_element(tag, corners_);
      }
      left -= alike;
    }
  }

  GmshCursor in_;
  int version_ = 0;
  bool has_elements_ = false;
  TaggedMesh mesh_;
  std::vector<std::int64_t> corners_;
  std::set<Index> ghost_entities_;
};

std::string read_gmsh_bytes(const std::filesystem::path& path) {
  constexpr std::uintmax_t kMaxMeshBytes = std::uintmax_t{16} << 30;
  const auto check_size = [](std::uintmax_t bytes) {
    if (bytes > kMaxMeshBytes) throw InputError("the file is past the limit of 16 GiB");
  };
  std::error_code is_no_file;
  const std::uintmax_t size = std::filesystem::file_size(path, is_no_file);
  if (!is_no_file) check_size(size);
  std::ifstream stream(path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 1 << 16> chunk{}; stream;) {
    stream.read(chunk.data(), chunk.size());
    if (bytes.empty() && !stream.bad()) {
      check_is_gmsh({chunk.data(), static_cast<std::size_t>(stream.gcount())});
      bytes.reserve(is_no_file ? 0 : size);
    }
    check_size(bytes.append(chunk.data(), stream.gcount()).size());
  }
  if (!stream.eof()) throw InputError("the mesh cannot be read: {}", error_text(errno));
  return bytes;
}

}  // namespace

Mesh parse_gmsh(std::string_view file) {
  check_is_gmsh(file);
  return mesh_of(GmshReader(file).read());
}

Mesh read_gmsh(const std::filesystem::path& path) {
  return with_origin(path.string(), [&] { return parse_gmsh(read_gmsh_bytes(path)); });
}

}  // namespace halocell::workloads::fem
