#include "catalog.hpp"

#include "fuse/plan_kernels.hpp"
#include "kernel/serialize.hpp"
#include "native/build_id.hpp"
#include "problem/serialize.hpp"
#include "support/log.hpp"

namespace sinter::command {

using namespace native;

Catalog::Entry& Catalog::add(ByteSpan program) {
  Entry& entry = kernels[key_of(program)];
  entry.program.assign(program.begin(), program.end());
  entry.summary = summary_of(kernel::deserialize(program));
  return entry;
}

const problem::Problem& Catalog::add_problem(ByteSpan bytes) {
  Recorded recorded{Bytes(bytes.begin(), bytes.end()), problem::deserialize(bytes)};
  return problems.try_emplace(key_of(bytes), std::move(recorded)).first->second.owned.problem;
}

void Catalog::add_bundle(ByteSpan bytes) {
  const Bundle bundle = parse_bundle(bytes);
  for (const auto& [program, variants, planned] : bundle.kernels) {
    Entry& entry = add(program);
    entry.bare |= !planned;
    for (const CodeView& code : variants) entry.isas.insert(code.isa);
  }
  for (const ByteSpan problem : bundle.problems) add_problem(problem);
}

void Catalog::add_recording(ByteSpan bytes, const std::string& path) {
  const Recording recording = parse_recording(bytes);
  for (const ByteSpan program : recording.programs) add(program).bare = true;
  for (const ByteSpan problem : recording.problems)
    for (const auto& kernel : fuse::kernels_of(fuse::make_plan(add_problem(problem))))
      add(kernel->bytes());
  if (recording.damaged_records)
    warn("{}: skipped {}; run the program with SINTER_RECORD again", path,
         counted(recording.damaged_records, "cut or damaged record"));
}

void Catalog::add_file(const std::string& path) {
  const Bytes bytes = os::File(path, O_RDONLY).read();
  try {
    if (!bytes.empty() && begins_as(kBundleFormat, bytes))
      add_bundle(bytes);
    else
      add_recording(bytes, path);
  } catch (const ValueError& error) {
    fail<IoError>("cannot use {}: {}", path, error.what());
  }
}

void Catalog::add_disk_cache() {
  const std::optional<DiskCache> disk = DiskCache::open();
  if (!disk) return;
  for (const DiskCache::Item& item : disk->list())
    if (const auto cached = read_cached(*disk, item)) add(cached->program).isas.insert(cached->isa);
}

std::optional<CachedKernel> read_cached(const DiskCache& disk, const DiskCache::Item& item) {
  if (item.kind != DiskCache::Item::Kind::Code) return std::nullopt;
  try {
    const Bytes bytes = disk.read(item);
    const auto [build_id, program, code] = parse_cache_entry(bytes);
    return CachedKernel{Bytes(program.begin(), program.end()),
                        summary_of(kernel::deserialize(program)), code.isa, build_id == kBuildId};
  } catch (const Error&) {
    return std::nullopt;
  }
}

Isa parse_cpu(const std::string& name) {
  const std::optional<Isa> isa = isa_named(name);
  SINTER_CHECK(isa && *isa != Isa::Portable, ValueError,
               "--cpu: cannot compile for '{}'; use x86-64-v2, x86-64-v3, x86-64-v4 or aarch64",
               name);
  return *isa;
}

std::string names_of(const std::set<Isa>& isas) {
  std::string names;
  for (const Isa isa : isas) names.append(names.empty() ? "" : ", ").append(isa_name(isa));
  return names;
}

std::string size_text(uint64_t bytes) {
  const bool large = bytes >= uint64_t{10} << 20;
  const uint64_t unit = large ? 1 << 20 : 1 << 10;
  return format("{} {}", bytes / unit + (bytes % unit != 0), large ? "MiB" : "KiB");
}

std::string counted(size_t count, const char* noun) {
  return format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace sinter::command
