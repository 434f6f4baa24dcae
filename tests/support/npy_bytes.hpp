// .npy files made and taken apart by hand, with no help from the code under test.
#pragma once

#include <fmt/format.h>

#include <cstring>
#include <string>
#include <vector>

namespace halocell::test {

/// `type` is as in Python, with its quotes.
template <class Item>
std::string npy_bytes(const std::string& type, const std::string& shape, const std::vector<Item>& items,
                      bool by_columns = false) {
  const std::string dictionary = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': ({}), }}\n", type,
                                             by_columns ? "True" : "False", shape);
  return std::string{'\x93',
                     'N',
                     'U',
                     'M',
                     'P',
                     'Y',
                     1,
                     0,
                     static_cast<char>(dictionary.size()),
                     static_cast<char>(dictionary.size() >> 8)} +
         dictionary + std::string(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item));
}

template <class Item>
std::vector<Item> npy_items(const std::string& file) {
  const std::size_t start = 10 + static_cast<unsigned char>(file.at(8)) + 256U * static_cast<unsigned char>(file.at(9));
  std::vector<Item> items((file.size() - start) / sizeof(Item));
  std::memcpy(items.data(), file.data() + start, items.size() * sizeof(Item));
  return items;
}

/// As NumPy would save the same small array.
inline std::string without_npy_comment(const std::string& file) {
  const std::vector<char> data = npy_items<char>(file);
  return fmt::format("{}v{}{:<117}\n", file.substr(0, 8), '\0', file.substr(10, file.find('}') - 9))
      .append(data.begin(), data.end());
}

}  // namespace halocell::test
