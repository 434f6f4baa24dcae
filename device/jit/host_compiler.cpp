#include "device/jit/host_compiler.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <fstream>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "device/jit/loaded.hpp"

namespace halocell {
namespace {

namespace fs = std::filesystem;

std::string compile(const fs::path& compiler, const Program& program) {
  const TemporaryFolder folder;
  for (const auto& [name, text] : program.files) {
    fs::create_directories((folder / name).parent_path());
    if (!(std::ofstream(folder / name) << text << std::flush)) {
      throw Failure("cannot write {} (TMPDIR names another place): {}", (folder / name).string(), error_text(errno));
    }
  }
  std::vector<std::string> arguments = program.flags;
  arguments.insert(arguments.end(), {"-I", folder / ".", folder / program.main, "-o", folder / "kernel.so"});
  const ProgramResult result = run_program(compiler, arguments);
  // An exit status is lost where SIGCHLD is ignored, and an empty binary would stay in the cache for good.
  std::string binary = result.succeeded ? read_file(folder / "kernel.so") : "";
  if (binary.empty()) {
    refuse_program(program, compiler.string() + " (HALOCELL_CXX names another C++20 compiler)",
                   result.out + result.err);
  }
  return binary;
}

std::string path_of(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

bool is_loaded(const std::string& path) {
  void* library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (library != nullptr) ::dlclose(library);
  return library != nullptr;
}

Descriptor memory_file(const std::string& bytes) {
  Descriptor file(::memfd_create("halocell-kernel", MFD_CLOEXEC));
  // The loader keeps some libraries after they are closed, and would give such a one for the same path.
  while (file && is_loaded(path_of(file))) file = Descriptor(::fcntl(file.get(), F_DUPFD_CLOEXEC, file.get() + 1));
  if (!file || ::write(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
    throw Failure("cannot load a kernel: {}", error_text(errno));
  }
  return file;
}

}  // namespace

std::optional<fs::path> find_compiler() {
  if (const auto chosen = environment("HALOCELL_CXX")) return find_program(*chosen);
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (auto path = find_program(name)) return path;
  }
  return std::nullopt;
}

Compiler host_compiler() {
  const std::optional<fs::path> path = find_compiler();
  if (!path) {
    return {"", [](const Program& program) -> std::string {
              const std::optional<std::string> chosen = environment("HALOCELL_CXX");
              throw InputError(
                  "this kernel is not in the cache, and no C++ compiler{} was found. Install g++ or name a "
                  "compiler in HALOCELL_CXX; or run it once on a like machine that has one and shares the "
                  "cache{}",
                  chosen ? " called " + in_quotes(*chosen) : "",
                  program.alternative.empty() ? "" : fmt::format("; or {}", program.alternative));
            }};
  }
  // Asking for its version would cost a process on every start.
  const std::string identity = fmt::format("{} {} {}", fs::canonical(*path).string(), fs::file_size(*path),
                                           fs::last_write_time(*path).time_since_epoch().count());
  return {identity, [compiler = *path](const Program& program) { return compile(compiler, program); }};
}

HostModule::Loaded::Loaded(const std::string& binary) : memory(memory_file(binary)), library(path_of(memory)) {}

HostModule::HostModule(const std::string& binary) {
  static LoadedModules<std::string, const Loaded> modules;
  loaded_ = modules.find(binary, [&] { return std::make_shared<const Loaded>(binary); });
}

}  // namespace halocell
