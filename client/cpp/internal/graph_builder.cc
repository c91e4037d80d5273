#include "client/cpp/graph_builder.h"

namespace gpugraph::client {

v1::ModuleSpec SourceModule(const std::string& name, std::string source,
                            const std::vector<std::string>& options,
                            const std::vector<std::string>& templates) {
  v1::ModuleSpec module;
  module.set_name(name);
  module.set_source(std::move(source));
  module.mutable_options()->Add(options.begin(), options.end());
  module.mutable_templates()->Add(templates.begin(), templates.end());
  return module;
}

v1::ModuleSpec PtxModule(const std::string& name, std::string ptx) {
  v1::ModuleSpec module;
  module.set_name(name);
  module.set_ptx(std::move(ptx));
  return module;
}

v1::ModuleSpec CubinModule(const std::string& name, std::string cubin) {
  v1::ModuleSpec module;
  module.set_name(name);
  module.set_cubin(std::move(cubin));
  return module;
}

GraphBuilder& GraphBuilder::ExplicitEdges() {
  spec_.set_edge_mode(v1::EDGE_MODE_EXPLICIT);
  return *this;
}

GraphBuilder& GraphBuilder::Add(v1::BufferSpec buffer) {
  *spec_.add_buffers() = std::move(buffer);
  return *this;
}

GraphBuilder& GraphBuilder::Add(v1::ModuleSpec module) {
  *spec_.add_modules() = std::move(module);
  return *this;
}

GraphBuilder& GraphBuilder::Add(v1::Node node) {
  *spec_.add_nodes() = std::move(node);
  return *this;
}

GraphBuilder& GraphBuilder::AddVariable(const std::string& name, const Number& value) {
  *spec_.add_variables() = VariableOf(name, value);
  return *this;
}

GraphBuilder& GraphBuilder::AddCondition(const std::string& name, uint32_t default_value) {
  *spec_.add_conditions() = ConditionOf(name, default_value);
  return *this;
}

GraphBuilder& GraphBuilder::Bind(const std::string& name, const std::string& buffer) {
  (*spec_.mutable_bindings())[name] = buffer;
  return *this;
}

}  // namespace gpugraph::client
