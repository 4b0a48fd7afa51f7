#include "support/scratch.hpp"
#include "support/test.hpp"
#include "topiccomment/autograd.hpp"
#include "topiccomment/io/file_info.hpp"
#include "topiccomment/io/parameters_file.hpp"

namespace {

/// Those of the stored files, whose values count from 0.
template <class T>
struct SmallLayer {
  explicit SmallLayer(tc::Shape shape = {2, 3}, const char* bias_name = "layer.bias")
      : weight(
            parameters.add("layer.weight", shape, {.centre = 9}, tc::Learning::row_sparse).value()),
        bias(parameters.add(bias_name, {1, 3}, {.centre = 9}, tc::Learning::none).value()) {}

  std::vector<double> values() const {
    std::vector<double> all(weight.data, weight.data + weight.size());
    all.insert(all.end(), bias.data, bias.data + bias.size());
    return all;
  }

  tc::Parameters<tc::Cpu<T>> parameters{tc::Cpu<T>()};
  tc::MatrixView<T> weight, bias;
};

constexpr const char* stored_parameters = SOURCE_DIR "/tests/formats/2/parameters";
constexpr const char* pytorch_parameters = SOURCE_DIR "/tests/io/from_pytorch.safetensors";

}  // namespace

TEST_CASE("parameters load from a release's file and from PyTorch's, and save to the same bytes",
          "[files]") {
  const Scratch scratch;
  SmallLayer<float> layer;
  load_parameters(layer.parameters, GENERATE(stored_parameters, pytorch_parameters));
  CHECK(layer.values() == std::vector<double>{0, 1, 2, 3, 4, 5, 0, 1, 2});
  save_parameters(layer.parameters, scratch / "again");
  CHECK(read_bytes(scratch / "again") == read_bytes(stored_parameters));
}

TEST_CASE("parameters in double keep every bit, and load as floats too", "[files]") {
  const Scratch scratch;
  SmallLayer<double> saved;
  saved.weight[4] = 0.1;
  save_parameters(saved.parameters, scratch / "file");
  SmallLayer<double> exact;
  SmallLayer<float> rounded;
  load_parameters(exact.parameters, scratch / "file");
  load_parameters(rounded.parameters, scratch / "file");
  CHECK(exact.values() == saved.values());
  CHECK(rounded.weight[4] == 0.1F);

  saved.bias[1] = GENERATE(std::nan(""), HUGE_VAL);
  const std::string before = read_bytes(scratch / "file");
  CHECK_FAILS(tc::TrainingError, "layer.bias is not finite",
              save_parameters(saved.parameters, scratch / "file"));
  CHECK(read_bytes(scratch / "file") == before);
}

TEST_CASE("a file of other parameters is refused, and changes nothing", "[files]") {
  const auto refuses = [](SmallLayer<float> layer, const std::filesystem::path& path,
                          const char* cause) {
    CHECK_FAILS(tc::FileError, cause, load_parameters(layer.parameters, path));
    CHECK(layer.values() == std::vector<double>(9, 9));
  };
  refuses(SmallLayer<float>({3, 2}), stored_parameters, "is 2 x 3, but the parameter is 3 x 2");
  refuses(SmallLayer<float>({2, 3}, "other"), stored_parameters, "has no tensor named other");
  refuses(SmallLayer<float>(), SOURCE_DIR "/tests/formats/2/nvtm", "but a topiccomment model");
  refuses(SmallLayer<float>(), SOURCE_DIR "/README.md", "is not a safetensors file");
  tc::Parameters fewer{tc::Cpu()};
  fewer.add("layer.weight", {2, 3});
  CHECK_FAILS(tc::FileError, "layer.bias, which the model lacks",
              load_parameters(fewer, stored_parameters));

  const Scratch scratch;
  const auto edited = [&](const char* path, const std::string& from, const std::string& to) {
    std::string bytes = read_bytes(path);
    write_bytes(scratch / "edited", bytes.replace(bytes.rfind(from), from.size(), to));
    return scratch / "edited";
  };
  refuses(SmallLayer<float>(), edited(stored_parameters, "@", "A"), "checksum is wrong");
  refuses(SmallLayer<float>(), edited(stored_parameters, "@", ""), "cut short");
  refuses(SmallLayer<float>(), edited(stored_parameters, R"("1")", R"("9")"), "version 9");
  refuses(SmallLayer<float>(), edited(pytorch_parameters, "F32", "F16"), "is F16; save it as F32");
  refuses(SmallLayer<float>(), edited(pytorch_parameters, "F32", "F64"), "wrong size");
  refuses(SmallLayer<float>(), edited(pytorch_parameters, "\x80?", "\xc0\x7f"), "is not finite");
}

TEST_CASE("a parameter may have any name in UTF-8", "[files]") {
  const Scratch scratch;
  tc::Parameters parameters{tc::Cpu()};
  for (const char* name : {"V", "W1", "θ"}) parameters.add(name, {1, 1});
  save_parameters(parameters, scratch / "file");
  CHECK(tc::file_info(scratch / "file").back().name == "parameters");
  parameters.add("\xff", {1, 1});
  CHECK_FAILS(tc::ArgumentError, "UTF-8", save_parameters(parameters, scratch / "file"));
}
