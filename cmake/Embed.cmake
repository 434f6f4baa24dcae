# cmake -D ROOT=<folder> -D FILES=<paths under it> -D OUTPUT=<file> -P Embed.cmake
# Writes the C++ source of skeleton_files().

set(entries "")
foreach(path IN LISTS FILES)
  file(READ ${ROOT}/${path} text)
  string(APPEND entries "      {\"${path}\", R\"skeleton(${text})skeleton\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"kernels/program.hpp\"

halocell::SourceFiles halocell::skeleton_files() {
  return {
${entries}  };
}
")
