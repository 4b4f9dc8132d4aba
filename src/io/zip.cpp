#include "io/zip.hpp"

#include "io/errors.hpp"

#ifdef SINTER_HAS_LIBZIP

#include <zip.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <memory>

#include "io/rewindable_output.hpp"
#include "os/shared_library.hpp"
#include "support/log.hpp"

namespace sinter::io {
namespace {

// Distributions number the same interface differently.
os::SharedLibrary open_libzip() {
  std::string problems;
  for (const char* version : {"5", "4", ""}) {
    os::SharedLibrary library(os::on_programs_path(os::library_name("zip", version)));
    if (library) {
      log_event("loaded {}", library.path());
      return library;
    }
    problems += (problems.empty() ? "" : "; ") + library.problem();
  }
  log_event("no libzip: {}", problems);
  fail<IoError>(
      ".npz files need libzip, which is not installed (Debian: libzip5 or libzip4, conda-forge: "
      "libzip)");
}

void* find_function(const os::SharedLibrary& library, const char* name) {
  void* function = library.find(name);
  SINTER_CHECK(function, IoError, ".npz files need libzip 1.6 or later, with {}", name);
  return function;
}

struct Libzip {
  os::SharedLibrary library = open_libzip();
#define SINTER_ZIP(name)       \
  decltype(&zip_##name) name = \
      reinterpret_cast<decltype(name)>(find_function(library, "zip_" #name))
  SINTER_ZIP(close);
  SINTER_ZIP(discard);
  SINTER_ZIP(error_fini);
  SINTER_ZIP(error_init_with_code);
  SINTER_ZIP(error_strerror);
  SINTER_ZIP(fclose);
  SINTER_ZIP(fdopen);
  SINTER_ZIP(file_add);
  SINTER_ZIP(file_set_dostime);
  SINTER_ZIP(file_strerror);
  SINTER_ZIP(fopen_index);
  SINTER_ZIP(fread);
  SINTER_ZIP(get_num_entries);
  SINTER_ZIP(libzip_version);
  SINTER_ZIP(open_from_source);
  SINTER_ZIP(set_file_compression);
  SINTER_ZIP(source_buffer_fragment);
  SINTER_ZIP(source_free);
  SINTER_ZIP(source_function_create);
  SINTER_ZIP(stat_index);
  SINTER_ZIP(strerror);
#undef SINTER_ZIP
};

const Libzip& libzip() {
  static const Libzip& functions = *new Libzip;  // for static destructors too
  return functions;
}

struct Closer {
  void operator()(zip_t* archive) const { libzip().discard(archive); }
  void operator()(zip_file_t* member) const { libzip().fclose(member); }
  void operator()(zip_source_t* source) const { libzip().source_free(source); }
};
template <class T>
using Owned = std::unique_ptr<T, Closer>;

void check(bool succeeded, zip_t* archive) {
  SINTER_CHECK(succeeded, IoError, "{}", libzip().strerror(archive));
}

// An archive with no members is only the record that ends every archive.
constexpr char kEmptyArchive[22] = {'P', 'K', 5, 6};

Owned<zip_t> open_for_reading(os::Descriptor file) {
  int code = 0;
  Owned<zip_t> archive(libzip().fdopen(file.get(), 0, &code));
  if (archive) {
    file.release();
    return archive;
  }
  zip_error_t error;
  libzip().error_init_with_code(&error, code);
  const std::string cause = libzip().error_strerror(&error);
  libzip().error_fini(&error);
  fail<IoError>("it is not a zip archive, or is cut short or damaged ({})", cause);
}

// The sizes come from the file, and are believed only as far as its own size bears them out.
void check_size(const zip_stat_t& member, uint64_t archive_size) {
  constexpr uint64_t kDeflatesBestRatio = 1032;
  SINTER_CHECK(member.comp_method == ZIP_CM_STORE || member.comp_method == ZIP_CM_DEFLATE, IoError,
               "it is compressed by method {}; stored and deflated members can be read",
               member.comp_method);
  const uint64_t ratio = member.comp_method == ZIP_CM_STORE ? 1 : kDeflatesBestRatio;
  SINTER_CHECK(member.comp_size <= archive_size && member.size / ratio <= member.comp_size, IoError,
               "it claims {} bytes, packed into {}, in an archive of {}", member.size,
               member.comp_size, archive_size);
}

class MemberInput final : public Input {
 public:
  MemberInput(zip_t* archive, const zip_stat_t& member)
      : file_(libzip().fopen_index(archive, member.index, 0)) {
    check(file_ != nullptr, archive);
    size_ = member.size;
  }

  // libzip compares the checksum when a read meets the end.
  void verify() {
    skip(*remaining(), "the member");
    char extra;
    SINTER_CHECK(read_some(&extra, 1, 0) == 0, IoError, "it is longer than the archive says");
  }

 private:
  size_t read_some(void* out, size_t size, uint64_t) override {
    constexpr size_t kMostAtOnce = 1 << 30;  // zlib counts in 32 bits
    const zip_int64_t count = libzip().fread(file_.get(), out, std::min(size, kMostAtOnce));
    SINTER_CHECK(count >= 0, IoError, "it is damaged ({})", libzip().file_strerror(file_.get()));
    return static_cast<size_t>(count);
  }

  Owned<zip_file_t> file_;
};

// Lets libzip write to an output, which it sees as an empty file.
struct Sink {
  RewindableOutput output;
  std::exception_ptr failure{};  // cannot pass through C

  static zip_int64_t call(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    Sink& sink = *static_cast<Sink*>(self);
    try {
      return sink.obey(command, data, size);
    } catch (...) {
      if (!sink.failure) sink.failure = std::current_exception();
      return -1;
    }
  }

  zip_int64_t obey(zip_source_cmd_t command, void* data, zip_uint64_t size) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_STAT: return sizeof(zip_stat_t);
      case ZIP_SOURCE_WRITE:
        output.write({static_cast<const char*>(data), size});
        return static_cast<zip_int64_t>(size);
      case ZIP_SOURCE_SEEK_WRITE: {
        const auto& to = *static_cast<const zip_source_args_seek_t*>(data);
        output.seek(to.offset, to.whence);
        return 0;
      }
      case ZIP_SOURCE_TELL_WRITE: return static_cast<zip_int64_t>(output.seek(0, SEEK_CUR));
      case ZIP_SOURCE_ERROR:
        static_cast<int*>(data)[0] = ZIP_ER_WRITE;
        static_cast<int*>(data)[1] = 0;
        return 2 * sizeof(int);
      default: return 0;
    }
  }
};

Owned<zip_t> open_for_writing(Sink& sink) {
  Owned<zip_source_t> source(libzip().source_function_create(&Sink::call, &sink, nullptr));
  Owned<zip_t> archive(libzip().open_from_source(source.get(), ZIP_CREATE | ZIP_TRUNCATE, nullptr));
  SINTER_CHECK(archive, IoError, "libzip cannot start an archive");
  std::ignore = source.release();
  return archive;
}

zip_buffer_fragment_t fragment_of(std::string_view bytes) {
  return {reinterpret_cast<zip_uint8_t*>(const_cast<char*>(bytes.data())), bytes.size()};
}

void add_member(zip_t* archive, const ZipMember& member, Compression compression) {
  SINTER_CHECK(member.name.size() <= UINT16_MAX && member.name.find('\0') == std::string::npos,
               IoError, "a name may have no zero byte, and at most 65,535 bytes");
  const zip_buffer_fragment_t fragments[] = {fragment_of(member.head), fragment_of(member.body)};
  Owned<zip_source_t> source(
      libzip().source_buffer_fragment(archive, fragments, member.body.empty() ? 1 : 2, 0));
  check(source != nullptr, archive);
  const zip_int64_t added =
      libzip().file_add(archive, member.name.c_str(), source.get(), ZIP_FL_ENC_UTF_8);
  check(added >= 0, archive);
  std::ignore = source.release();

  constexpr zip_uint32_t kLevel = 6;  // zlib's default; libzip's own, 9, is several times slower
  constexpr zip_uint16_t kFirstDayOf1980 = 1 << 5 | 1;  // so that equal tensors give equal files
  const auto index = static_cast<zip_uint64_t>(added);
  const zip_int32_t method = compression == Compression::Stored ? ZIP_CM_STORE : ZIP_CM_DEFLATE;
  check(libzip().set_file_compression(archive, index, method, kLevel) == 0, archive);
  check(libzip().file_set_dostime(archive, index, 0, kFirstDayOf1980, 0) == 0, archive);
}

}  // namespace

std::string describe_libzip() {
  return format("{} (libzip {})", libzip().library.path(), libzip().libzip_version());
}

void read_zip(const Path& path, const std::function<bool(const std::string&)>& wanted,
              Checksums checksums, const std::function<void(const std::string&, Input&)>& read) {
  FileInput file(path);
  const std::optional<uint64_t> archive_size = file.remaining();
  SINTER_CHECK(archive_size, IoError, "a zip archive must be a regular file");
  file.require(sizeof kEmptyArchive, "the smallest zip archive");
  const Owned<zip_t> archive = open_for_reading(std::move(file).take_descriptor());

  const zip_int64_t count = libzip().get_num_entries(archive.get(), 0);
  for (zip_int64_t i = 0; i < count; ++i) {
    zip_stat_t member;
    check(libzip().stat_index(archive.get(), i, 0, &member) == 0, archive.get());
    const std::string name = member.name;
    if (name.ends_with('/') || !wanted(name)) continue;
    about("member " + in_quotes(name), [&] {
      check_size(member, *archive_size);
      MemberInput input(archive.get(), member);
      read(name, input);
      if (checksums == Checksums::Verify) input.verify();
    });
  }
}

void write_zip(const Path& path, std::span<const ZipMember> members, Compression compression) {
  Sink sink{.output = RewindableOutput(path)};
  if (members.empty()) {
    // libzip would write nothing at all.
    sink.output.write({kEmptyArchive, sizeof kEmptyArchive});
  } else {
    Owned<zip_t> archive = open_for_writing(sink);
    for (const ZipMember& member : members)
      about("member " + in_quotes(member.name),
            [&] { add_member(archive.get(), member, compression); });
    if (libzip().close(archive.get()) == 0) std::ignore = archive.release();
    if (sink.failure) std::rethrow_exception(sink.failure);
    check(!archive, archive.get());
  }
  sink.output.commit();
}

}  // namespace sinter::io

#else

namespace sinter::io {

constexpr const char* kNoLibzip =
    ".npz files need libzip, and this sinter was built without it (Debian: libzip-dev)";

std::string describe_libzip() { throw IoError(kNoLibzip); }

void read_zip(const Path&, const std::function<bool(const std::string&)>&, Checksums,
              const std::function<void(const std::string&, Input&)>&) {
  throw IoError(kNoLibzip);
}

void write_zip(const Path&, std::span<const ZipMember>, Compression) { throw IoError(kNoLibzip); }

}  // namespace sinter::io

#endif
