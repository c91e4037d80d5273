// Builders for a graph's spec and for what it declares.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "client/cpp/node_builder.h"
#include "client/cpp/values.h"
#include "gpugraph/v1/spec.pb.h"

namespace gpugraph::client {

template <Element T>
v1::BufferSpec BufferOf(const std::string& name, uint64_t count,
                        v1::MemoryKind memory = v1::MEMORY_KIND_DEVICE) {
  v1::BufferSpec buffer;
  buffer.set_name(name);
  buffer.set_type(TypeOf<T>());
  buffer.set_count(count);
  buffer.set_memory(memory);
  return buffer;
}

// The data travels in the request. Buffer::Write streams any amount.
template <Element T>
v1::BufferSpec BufferWith(const std::string& name, const std::vector<T>& data,
                          v1::MemoryKind memory = v1::MEMORY_KIND_DEVICE) {
  v1::BufferSpec buffer = BufferOf<T>(name, data.size(), memory);
  buffer.set_data(data.data(), data.size() * sizeof(T));
  return buffer;
}

// A CUDA array. `shape` is its width, and optionally height and depth, in elements.
template <Element T>
v1::BufferSpec ArrayOf(const std::string& name, const std::vector<uint64_t>& shape) {
  v1::BufferSpec buffer = BufferOf<T>(name, 0, v1::MEMORY_KIND_ARRAY);
  buffer.mutable_shape()->Add(shape.begin(), shape.end());
  return buffer;
}

// `options` go to NVRTC. `templates` are kernels to instantiate, such as "scale<float>".
v1::ModuleSpec SourceModule(const std::string& name, std::string source,
                            const std::vector<std::string>& options = {},
                            const std::vector<std::string>& templates = {});
v1::ModuleSpec PtxModule(const std::string& name, std::string ptx);
v1::ModuleSpec CubinModule(const std::string& name, std::string cubin);

// Converts to v1::GraphSpec.
class GraphBuilder {
 public:
  explicit GraphBuilder(const std::string& name) { spec_.set_name(name); }

  // Only After orders the nodes, instead of what they read and write.
  GraphBuilder& ExplicitEdges();

  GraphBuilder& Add(v1::BufferSpec buffer);
  GraphBuilder& Add(v1::ModuleSpec module);
  GraphBuilder& Add(v1::Node node);
  GraphBuilder& AddVariable(const std::string& name, const Number& value);
  GraphBuilder& AddCondition(const std::string& name, uint32_t default_value = 0);
  // Makes the nodes that name one buffer use another.
  GraphBuilder& Bind(const std::string& name, const std::string& buffer);

  const v1::GraphSpec& spec() const { return spec_; }
  operator v1::GraphSpec() const { return spec_; }  // NOLINT(google-explicit-constructor)

 private:
  v1::GraphSpec spec_;
};

}  // namespace gpugraph::client
