#include "topiccomment/io/npy.hpp"

#include "support/scratch.hpp"
#include "support/test.hpp"

using namespace tc::detail;

namespace {

std::string npy(const std::string& header, const std::string& data) {
  return join("\x93NUMPY\x01", '\0', static_cast<char>(header.size()), '\0', header, data);
}

}  // namespace

TEST_CASE(".npy files are read in each precision and order", "[files]") {
  const Scratch scratch;
  const auto read = [&](const std::string& bytes) {
    write_bytes(scratch / "v.npy", bytes);
    const tc::NpyFile file(scratch / "v.npy");
    return tc::Matrix<float>(file.view());
  };
  const std::vector<float> values{1, 2, 3, 4, 5, 6};
  const tc::Matrix<float> expected({values.data(), 2, 3});
  tc::save_npy(expected.view(), scratch / "saved.npy");
  const std::string saved = read_bytes(scratch / "saved.npy");
  CHECK(read(saved) == expected);

  const std::vector<double> by_column{1, 4, 2, 5, 3, 6};
  const std::string data(as_text(std::as_bytes(std::span(by_column))));
  CHECK(read(npy("{'descr': '<f8', 'fortran_order': True, 'shape': (2, 3), }\n", data)) ==
        expected);
  CHECK(read(npy("{'descr': '<f8', 'fortran_order': False, 'shape': (6,), }\n", data)).cols() == 6);
  const std::vector<std::uint16_t> halves{0x3c00, 0xc100, 0x0001, 0x7bff, 0, 0xfc00};
  const std::vector<float> widened{1, -2.5F, 0x1p-24F, 65504, 0, -HUGE_VALF};
  CHECK(read(npy("{'descr': '<f2', 'fortran_order': False, 'shape': (2, 3), }\n",
                 std::string(as_text(std::as_bytes(std::span(halves)))))) ==
        tc::Matrix<float>({widened.data(), 2, 3}));
  CHECK_FAILS(tc::FileError, "astype",
              read(npy("{'descr': '<i8', 'fortran_order': False, 'shape': (6,)}", data)));
  CHECK_FAILS(tc::FileError, "[1,2,3]",
              read(npy("{'descr': '<f8', 'fortran_order': False, 'shape': (1, 2, 3)}", data)));
  for (std::size_t size = 0; size < saved.size(); ++size)
    CHECK_FAILS(tc::FileError, "v.npy: ", read(saved.substr(0, size)));
}
