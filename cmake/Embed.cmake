# cmake -D ROOT=<folder> -D FILES=<paths under it> -D FUNCTION=<name> -D OUTPUT=<file> -P Embed.cmake
# Writes the C++ source of a function that gives the files' texts by their paths, in their top folder's namespace.

string(REGEX MATCH "^[a-z]+" folder "${FILES}")
set(entries "")
foreach(path IN LISTS FILES)
  file(READ ${ROOT}/${path} text)
  string(APPEND entries "      {\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include <map>
#include <string>

namespace halocell::${folder} {
std::map<std::string, std::string> ${FUNCTION}() {
  return {
${entries}  };
}
}
")
