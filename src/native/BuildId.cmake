# Writes build_id.cpp from RELEASE and the contents of SOURCES.
set(hash "")
foreach(source ${SOURCES})
  file(SHA256 ${source} source_hash)
  string(SHA256 hash "${hash}${source_hash}")
endforeach()
string(SUBSTRING ${hash} 0 8 hash)
file(WRITE build_id.cpp "#include \"native/build_id.hpp\"

const char* const sinter::native::kRelease = \"${RELEASE}\";
const char* const sinter::native::kBuildId = \"${hash}\";
")
