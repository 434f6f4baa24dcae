#include "io/images/lettering.hpp"

#include "base/text.hpp"

namespace halocell::io {
namespace {

constexpr std::string_view kLettered = "0123456789+-.abcdefghijklmnopqrstuvwxyz";
constexpr Index kLettersAcross = 13;
constexpr std::array<std::string_view, 3 * kLetterHeight> kLetterDots{
    " ###    #    ###  ####     #  #####   ##  #####  ###   ###                    ",
    "#   #  ##   #   #     #   ##  #      #        # #   # #   #   #               ",
    "#   #   #       #     #  # #  ####  #        #  #   # #   #   #               ",
    "#   #   #      #   ###  #  #      # ####    #    ###   #### #####  ###        ",
    "#   #   #     #       # #####     # #   #   #   #   #     #   #               ",
    "#   #   #    #        #    #  #   # #   #   #   #   #    #    #          ##   ",
    " ###   ###  ##### ####     #   ###   ###    #    ###   ##                ##   ",

    " ###  ####   #### ####  ##### #####  #### #   #  ###    ### #   # #     #   # ",
    "#   # #   # #     #   # #     #     #     #   #   #      #  #  #  #     ## ## ",
    "#   # #   # #     #   # #     #     #     #   #   #      #  # #   #     # # # ",
    "##### ####  #     #   # ####  ####  #  ## #####   #      #  ##    #     # # # ",
    "#   # #   # #     #   # #     #     #   # #   #   #      #  # #   #     #   # ",
    "#   # #   # #     #   # #     #     #   # #   #   #   #  #  #  #  #     #   # ",
    "#   # ####   #### ####  ##### #      ###  #   #  ###   ##   #   # ##### #   # ",

    "#   #  ###  ####   ###  ####   #### ##### #   # #   # #   # #   # #   # ##### ",
    "##  # #   # #   # #   # #   # #       #   #   # #   # #   # #   # #   #     # ",
    "##  # #   # #   # #   # #   # #       #   #   # #   # #   #  # #   # #     #  ",
    "# # # #   # ####  #   # ####   ###    #   #   # #   # # # #   #     #     #   ",
    "#  ## #   # #     # # # # #       #   #   #   #  # #  # # #  # #    #    #    ",
    "#  ## #   # #     #  #  #  #      #   #   #   #  # #  ## ## #   #   #   #     ",
    "#   #  ###  #      ## # #   # ####    #    ###    #   #   # #   #   #   ##### ",
};

}  // namespace

void write_letters(Picture& picture, std::string_view text, Index left, Index top, Index dot) {
  for (const char letter : lower_case(text)) {
    if (const std::size_t found = kLettered.find(letter); found != std::string_view::npos) {
      const auto place = static_cast<Index>(found);
      const Index row = place / kLettersAcross * kLetterHeight;
      const Index column = place % kLettersAcross * kLetterWidth;
      for_each_point(Box::rectangle(0, 0, kLetterWidth, kLetterHeight), [&](const Point& at) {
        if (kLetterDots[row + at[kY]][column + at[kX]] == '#')
          picture.fill(Box::rectangle(left + at[kX] * dot, top + at[kY] * dot, dot, dot), {});
      });
    }
    left += kLetterWidth * dot;
  }
}

}  // namespace halocell::io
