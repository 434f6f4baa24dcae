// Arrays of a rule's fields.
#include "io/arrays/npy.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class NpyFields : public ::testing::Test {
 protected:
  void declare(const std::string& fields) { rule = rules::restore_rule("mine.hpp", fields + " UPDATE {}", {}); }
  std::unique_ptr<io::Pattern> open(const std::string& bytes) const {
    return io::open_pattern(folder.write("in.npy", bytes), rule.get());
  }

  /// As halocell writes what it has read.
  std::string rewritten(const std::string& bytes) const {
    const auto pattern = open(bytes);
    const Box frame = pattern->header().frame;
    Tile whole(frame, CellFormat::of_words(words_before(fields_of(*rule))));
    pattern->read(*rule, {}, frame, [&](const Tile& tile) { whole.add(tile); });
    io::write_npy(folder / "out.npy", {rule, frame.size()}, 0, frame, [&](const Box& /*band*/) { return whole; });
    return read_file(folder / "out.npy");
  }

  ScratchFiles folder;
  RulePointer rule;
};

TEST_F(NpyFields, AnArrayFieldIsALastAxisInEitherOrder) {
  declare("FIELD(int16_t, f[2]);");
  const std::vector<std::int16_t> wanted{0, -1, 10, -11, 20, -21, 100, -101, 110, -111, 120, -121};
  const std::string file = rewritten(npy_bytes("'<i2'", "2, 3, 2", wanted));
  EXPECT_THAT(file, HasSubstr("{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3, 2), }"));
  EXPECT_EQ(npy_items<std::int16_t>(file), wanted);
  EXPECT_EQ(rewritten(npy_bytes("'<f8'", "2, 3, 2",
                                std::vector<double>{0, 100, 10, 110, 20, 120, -1, -101, -11, -111, -21, -121}, true)),
            file);
  EXPECT_THAT([&] { open(npy_bytes("'<i2'", "2, 2, 3", wanted)); }, is_refused_with("its last axis is 3 long"));
}

TEST_F(NpyFields, AStructuredArrayMayHaveItsPartsInAnyOrderWithGapsAndEitherByteOrder) {
  declare("FIELD(uint8_t, a); FIELD(int8_t, b[2]);");
  const std::string file = rewritten(npy_bytes("[('b', '|i1', (2,)), ('', '|V2'), ('a', '>u2')]", "1, 1",
                                               std::vector<std::int8_t>{-3, 4, 99, 99, 0, 7}));
  EXPECT_THAT(file, HasSubstr("[('a', '|u1'), ('b', '|i1', (2,))]"));
  EXPECT_THAT(npy_items<std::int8_t>(file), ElementsAre(7, -3, 4));
}

TEST_F(NpyFields, AValueOrANameThatTheRuleCannotTakeIsRefused) {
  declare("FIELD(uint8_t, a); FIELD(float, b);");
  const auto reading = [&](const std::string& type, double value) {
    return [=, this] { rewritten(npy_bytes(type, "1, 2", std::vector{0.0, value})); };
  };
  for (const double value : {256.0, -1.0, 0.5})
    EXPECT_THAT(reading("'<f8'", value), is_refused_with("which uint8_t a cannot hold"));
  EXPECT_THAT(reading("[('b', '<f8')]", 1e300), is_refused_with("element [0, 1] is 1e+300"));
  EXPECT_THAT(reading("[('c', '<f8')]", 1), is_refused_with("the fields of mine.hpp are uint8_t a, float b"));
  EXPECT_THAT(reading("[('b', '<f2', (2, 2))]", 1), is_refused_with("one number, or one row"));
  rule = rules::parse_rule("Life");
  EXPECT_THAT(reading("[('b', '<f8')]", 1), is_refused_with("only a C++ rule has those"));
}

TEST_F(NpyFields, APlainArrayIsStatesWhereTheRuleMakesMoreOfThem) {
  const std::string array = npy_bytes("'|u1'", "1, 2", std::vector<std::uint8_t>{0, 1});
  for (const char* fields : {"FIELD(int, a[2]);", "FIELD(int, a); FIELD(int, b); FROM_STATE {}"}) {
    declare(fields);
    EXPECT_EQ(open(array)->header().given_fields, 0) << fields;
  }
  declare("FIELD(int, a); FROM_STATE {}");
  EXPECT_EQ(open(array)->header().given_fields, 1);
}

}  // namespace
}  // namespace halocell::test
