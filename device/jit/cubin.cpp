#include "device/jit/cubin.hpp"

#include <elf.h>

#include <cstring>

#include "base/error.hpp"

namespace halocell {
namespace {

template <class Value>
Value stored_in_cubin(std::string_view bytes, std::size_t at) {
  if (at > bytes.size() || bytes.size() - at < sizeof(Value)) throw Failure("a compiled kernel is cut short");
  Value value;
  std::memcpy(&value, &bytes[at], sizeof value);
  return value;
}

std::string_view cubin_section(std::string_view cubin, std::string_view name) {
  const auto file = stored_in_cubin<Elf64_Ehdr>(cubin, 0);
  const auto section = [&](std::size_t i) {
    return stored_in_cubin<Elf64_Shdr>(cubin, file.e_shoff + i * file.e_shentsize);
  };
  const auto from = [&](std::size_t at) { return cubin.substr(std::min(at, cubin.size())); };
  for (std::size_t i = 0; i < file.e_shnum; ++i) {
    const std::string_view names = from(section(file.e_shstrndx).sh_offset + section(i).sh_name);
    if (names.substr(0, names.find('\0')) == name) return from(section(i).sh_offset).substr(0, section(i).sh_size);
  }
  return {};
}

}  // namespace

// An attribute is a byte of form, a byte of kind and 16 bits. In the sized form those count the bytes that follow,
// which for the two kinds here are a function's symbol and a number.
KernelReport report_of_cubin(std::string_view cubin) {
  constexpr std::uint8_t kSizedForm = 4;
  constexpr std::uint8_t kStackBytes = 0x12;
  constexpr std::uint8_t kRegisterCount = 0x2f;
  const std::string_view attributes = cubin_section(cubin, ".nv.info");
  KernelReport report;
  for (std::size_t at = 0; at < attributes.size(); at += 4) {
    if (stored_in_cubin<std::uint8_t>(attributes, at) != kSizedForm) continue;
    const auto kind = stored_in_cubin<std::uint8_t>(attributes, at + 1);
    if (kind == kRegisterCount) report.registers = stored_in_cubin<std::int32_t>(attributes, at + 8);
    if (kind == kStackBytes) report.local_bytes = stored_in_cubin<std::int32_t>(attributes, at + 8);
    at += stored_in_cubin<std::uint16_t>(attributes, at + 2);
  }
  if (report.registers <= 0) throw Failure("a compiled kernel does not give its count of registers");
  return report;
}

}  // namespace halocell
