#pragma once

// Any model's parameters as plain safetensors, which PyTorch reads and writes too.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstring>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/storage/checksum.hpp"
#include "topiccomment/storage/safetensors.hpp"

namespace topiccomment {
namespace detail {

inline constexpr Format parameters_format{"topiccomment parameter file", 1};

/// Another program's file has no checksum, and is taken as it is.
inline std::map<std::string, Tensor> read_parameter_tensors(Bytes file, const std::string& source) {
  const Bytes header = safetensors_header(file, source, "safetensors file");
  const Bytes data = after_header(file, header);
  return read_description(as_text(header), source, [&](const Json& description) {
    auto tensors = read_tensors(description, data, source);
    const Json metadata = description.value("__metadata__", Json());
    if (metadata.is_object() && metadata.value("format", "").starts_with("topiccomment ")) {
      parameters_format.check(metadata, source);
      require_intact(metadata.at("checksum") == hexadecimal(checksum(data)), source,
                     "its checksum is wrong");
    }
    return tensors;
  });
}

/// The bytes may lie at any address.
template <std::floating_point Stored, std::floating_point T>
void convert_elements(Bytes bytes, std::span<T> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    Stored stored{};
    std::memcpy(&stored, &bytes[i * sizeof stored], sizeof stored);
    values[i] = static_cast<T>(stored);
  }
}

template <std::floating_point T>
bool is_finite(std::span<T> values) {
  return std::ranges::all_of(values, [](T value) { return std::isfinite(value); });
}

template <std::floating_point T>
Matrix<T> parameter_values(const Tensor& tensor, Shape shape, const std::string& source) {
  const std::string place = source + ": tensor " + tensor.name;
  const std::size_t count = shape.rows * shape.cols;
  const bool is_vector = tensor.shape.size() <= 1 && (shape.rows == 1 || shape.cols == 1);
  const Shape stored = tensor.matrix_shape();
  require<FileError>(tensor.shape.size() <= 2, place, " has more than two dimensions");
  require<FileError>(is_vector ? stored.rows == count : stored == shape, place, " is ", stored,
                     ", but the parameter is ", shape);
  const bool is_float = tensor.dtype == dtype_name<float>();
  require<FileError>(is_float || tensor.dtype == dtype_name<double>(), place, " is ", tensor.dtype,
                     "; save it as F32 or F64");
  require_intact(tensor.bytes.size() == count * (is_float ? sizeof(float) : sizeof(double)), source,
                 "tensor ", tensor.name, " has the wrong size");
  Matrix<T> values(shape.rows, shape.cols);
  if (is_float)
    convert_elements<float>(tensor.bytes, values.view().elements());
  else
    convert_elements<double>(tensor.bytes, values.view().elements());
  require<FileError>(is_finite(values.view().elements()), place, " is not finite");
  return values;
}

}  // namespace detail

/// Writes a tensor for each parameter, under its name and in the device's type. Throws
/// TrainingError if a value is not finite, and FileError; either leaves an older file as it was.
template <Device D>
void save_parameters(const Parameters<D>& parameters, const std::filesystem::path& path) {
  std::string data;
  for (const auto& parameter : parameters) {
    detail::require(parameter->name() != "__metadata__",
                    "safetensors keeps the name __metadata__ for itself");
    detail::require(detail::Json::parse(std::string_view(detail::dumped(parameter->name()))) ==
                        parameter->name(),
                    "a parameter's name must be UTF-8");
    Matrix<Scalar<D>> values = to_host(parameters.device(), parameter->value());
    detail::require<TrainingError>(detail::is_finite(values.view().elements()), "parameter ",
                                   parameter->name(), " is not finite, so nothing was saved");
    data += detail::as_text(std::as_bytes(values.view().elements()));
  }
  detail::Json metadata =
      detail::json_object({{"checksum", detail::hexadecimal(detail::checksum(data))}});
  detail::parameters_format.write(metadata);
  detail::SafetensorsHeader header(metadata);
  for (const auto& parameter : parameters) {
    const auto value = parameter->value();
    header.add({parameter->name(), detail::dtype_name<Scalar<D>>(), {value.rows, value.cols}, {}},
               value.elements().size_bytes());
  }
  data.insert(0, header.text());
  detail::write_file(path, std::as_bytes(std::span(data)));
}

/// Gives each parameter the values of the F32 or F64 tensor with its name. A tensor of one
/// dimension fits one row or one column. Throws FileError, and changes nothing, if the file is
/// damaged, or a tensor is missing, left over, of another shape or not finite.
template <Device D>
void load_parameters(Parameters<D>& parameters, const std::filesystem::path& path) {
  const std::string source = path.string();
  const detail::SharedBytes file = detail::map_file(path);
  auto tensors = detail::read_parameter_tensors(file.bytes, source);
  std::vector<Matrix<Scalar<D>>> values;
  for (const auto& parameter : parameters) {
    const auto tensor = tensors.extract(parameter->name());
    detail::require<FileError>(!tensor.empty(), source, ": has no tensor named ",
                               parameter->name());
    values.push_back(
        detail::parameter_values<Scalar<D>>(tensor.mapped(), parameter->value().shape(), source));
  }
  if (!tensors.empty())
    throw FileError(source + ": has a tensor " + tensors.begin()->first +
                    ", which the model lacks");
  auto value = values.begin();
  for (const auto& parameter : parameters)
    parameters.device().upload(parameter->value().data, (value++)->view().elements());
}

}  // namespace topiccomment
