#include "client/cli/report/node_files.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "client/cli/report/table.h"
#include "core/base/data_type.h"
#include "core/base/text.h"
#include "core/capsule/words.h"

namespace gpugraph::cli {
namespace {

// NumPy has no bf16, so that is written as the f32 of the same value.
std::string NpyHeader(v1::DataType type, uint64_t elements) {
  const char kind = IsReal(type) ? 'f' : TypeName(type)[0];
  const uint32_t size = type == v1::DATA_TYPE_BF16 ? 4 : SizeOf(type);
  std::string header = absl::StrCat("{'descr': '<", absl::string_view(&kind, 1), size,
                                    "', 'fortran_order': False, 'shape': (", elements, ",), }");
  constexpr absl::string_view kStart("\x93NUMPY\1\0\x76\0", 10);
  header.resize(kStart[8] - 1, ' ');
  return absl::StrCat(kStart, header, "\n");
}

absl::Status SaveOperand(const client::Context& context, const v1::Operand& operand,
                         v1::DataType type, const std::filesystem::path& path) {
  GG_ASSIGN_OR_RETURN(const client::Buffer buffer, context.OpenBuffer(operand.buffer()));
  const auto failure = [&] {
    return Invalid("Cannot write ", Printable(path.string()), ": ", std::strerror(errno), ".");
  };
  // It holds the user's data, as the capsule does.
  const int number = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(fdopen(number, "w"), fclose);
  if (file == nullptr) return failure();
  const auto write = [&](absl::string_view bytes) {
    std::fwrite(bytes.data(), 1, bytes.size(), file.get());
  };
  const uint64_t elements = operand.size_bytes() / SizeOf(type);
  write(NpyHeader(type, elements));
  GG_RETURN_IF_ERROR(
      buffer.ReadChunks(operand.offset(), elements * SizeOf(type), [&](absl::string_view chunk) {
        if (type != v1::DATA_TYPE_BF16) return write(chunk);
        std::string wide(2 * chunk.size(), '\0');
        for (size_t at = 0; at < chunk.size(); at += 2) chunk.copy(&wide[2 * at + 2], 2, at);
        write(wide);
      }));
  return std::fflush(file.get()) == 0 && std::ferror(file.get()) == 0 ? absl::OkStatus()
                                                                      : failure();
}

}  // namespace

absl::Status SaveNodeFiles(PlacedCapsule& placed, const std::string& node,
                           const std::string& folder, Output& output) {
  v1::StepCapsuleRequest request;
  request.set_node(node);
  GG_ASSIGN_OR_RETURN(const v1::StepCapsuleResponse after, placed.Step(request));
  if (after.node().empty()) return absl::FailedPreconditionError(capsule::NotRunText(node));
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return Invalid("Cannot make ", Printable(folder), ": ", error.message(), ".");

  std::vector<Row> rows = {{"FILE", "ARGUMENT", "TYPE", "VALUES", "MEMORY"}};
  Json files = Json::Array();
  for (const bool outputs : {true, false}) {
    request.set_before(true);
    if (!outputs) GG_RETURN_IF_ERROR(placed.Step(request).status());
    for (int number = 0; const v1::Operand& operand : after.operands()) {
      const std::string path =
          std::filesystem::path(folder) / absl::StrCat(outputs ? "out" : "in", ++number, ".npy");
      if (outputs && !operand.changed()) continue;
      const bool typed = operand.type() != v1::DATA_TYPE_UNSPECIFIED;
      const v1::DataType type = typed ? operand.type() : v1::DATA_TYPE_U8;
      GG_RETURN_IF_ERROR(SaveOperand(placed.context, operand, type, path));
      rows.push_back(
          {path, operand.argument() == 0 ? "" : Ordinal(operand.argument()),
           !typed ? "bytes" : TypeName(type) + (operand.type_guessed() ? ", guessed" : ""),
           Grouped(operand.size_bytes() / SizeOf(type)),
           absl::StrCat(Printable(operand.buffer()), "+", operand.offset())});
      files.Append(JsonObject().Set("path", path).Set("output", outputs).SetFields(operand));
    }
  }
  output.json().Set("files", files);
  output.Print(absl::StrCat(TableText(std::move(rows)), "`in` is before ", Quote(node),
                            " ran, and `out` is what it changed, afterwards.\n\n"));
  return absl::OkStatus();
}

}  // namespace gpugraph::cli
