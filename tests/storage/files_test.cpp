#include "support/scratch.hpp"
#include "support/test.hpp"
#include "topiccomment/storage/tensor_file.hpp"

using namespace tc::detail;

namespace {

constexpr Format format{"test file", 1};

std::string tensor_bytes(const std::vector<float>& values, Format written = format) {
  const std::vector<std::uint8_t> odd{1, 2, 3};
  TensorWriter writer(written, {{"answer", 42}});
  writer.add("odd", odd);
  writer.add("values", values);
  return std::string(as_text(writer.finish().bytes));
}

TensorFile open_bytes(const std::string& bytes) {
  const auto copy = std::make_shared<std::string>(bytes);
  return {{std::as_bytes(std::span(*copy)), copy}, "name", format};
}

}  // namespace

TEST_CASE("every flipped byte and every cut of a tensor file is a named error", "[files]") {
  const std::string whole = tensor_bytes({1, 2, 3});
  CHECK(open_bytes(whole).matrix<float>("values")[2] == 3);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    CAPTURE(i);
    CHECK_FAILS(tc::FileError, "name: ", open_bytes(whole.substr(0, i)).verify_all());
    for (const int bits : {0x01, 0x80}) {
      std::string flipped = whole;
      flipped[i] = static_cast<char>(flipped[i] ^ bits);
      CHECK_FAILS(tc::FileError, "name: ", open_bytes(flipped).verify_all());
    }
  }
  CHECK_FAILS(tc::FileError, "length", open_bytes(whole + "x"));
  CHECK_FAILS(tc::FileError, "version 2", open_bytes(tensor_bytes({}, {"test file", 2})));
  CHECK_FAILS(tc::FileError, "is not a test file", open_bytes(tensor_bytes({}, {"other", 1})));
  CHECK_FAILS(tc::FileError, "wrong type", open_bytes(whole).matrix<float>("odd"));
}

TEST_CASE("a stored number is read as a whole number only if it is one that fits", "[files]") {
  const auto read = [](std::string_view json) {
    return read_description(json, "name",
                            [](const Json& list) { return list.get<std::vector<std::size_t>>(); });
  };
  CHECK(read("[0, 18446744073709551615]") == std::vector<std::size_t>{0, SIZE_MAX});
  for (const char* wrong : {"[1e30]", "[18446744073709551616]", "[1.5]", "[-1]", "[true]"})
    CHECK_FAILS(tc::FileError, "name: cannot be used: a whole number", read(wrong));
  CHECK(Json(-3).get<int>() == -3);
  CHECK_FAILS(tc::ArgumentError, "out of range", Json(std::uint64_t{1} << 32).get<int>());
}

TEST_CASE("a block is verified when it is first used", "[files]") {
  std::string bytes = tensor_bytes(std::vector<float>(100'000));
  bytes[300'000] = 1;
  const TensorFile file = open_bytes(bytes);
  const auto values = file.matrix<float>("values");
  CHECK_NOTHROW(file.verify(std::as_bytes(values.slice(0, 50'000).elements())));
  CHECK_FAILS(tc::FileError, "checksum", file.verify(std::as_bytes(values.elements())));
}

TEST_CASE("a write that is not committed leaves the old file and nothing else", "[files]") {
  const Scratch scratch;
  write_bytes(scratch / "file", "old");
  AtomicFile(scratch / "file").write(std::as_bytes(std::span("new")));
  CHECK(read_bytes(scratch / "file") == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(scratch / ""), {}) == 1);
  CHECK_FAILS(tc::FileError, "No such file", AtomicFile(scratch / "missing/file"));
  REQUIRE(mkfifo((scratch / "pipe").c_str(), 0600) == 0);
  CHECK_FAILS(tc::FileError, "not a file", AtomicFile(scratch / "pipe"));
  CHECK_FAILS(tc::FileError, "not a file", map_file(scratch / "pipe"));
}
