// A batch of changes to a graph, which applies in order, whole or not at all.
#pragma once

#include <cstdint>
#include <string>

#include "client/cpp/values.h"
#include "gpugraph/v1/graph_service.pb.h"

namespace gpugraph::client {

class Edits {
 public:
  // Makes the batch fail with ABORTED unless the graph is at this revision.
  Edits& ExpectRevision(uint64_t revision);

  Edits& AddNode(v1::Node node);
  // Adds it to a body of the child or conditional node `parent`.
  Edits& AddNode(const std::string& parent, uint32_t body_index, v1::Node node);
  Edits& RemoveNode(const std::string& node);
  // Gives the node of the same name this one's operation.
  Edits& SetNode(v1::Node node);
  Edits& SetEnabled(const std::string& node, bool enabled);
  Edits& AddEdge(const std::string& from, const std::string& to,
                 v1::EdgePort port = v1::EDGE_PORT_UNSPECIFIED,
                 v1::EdgeType type = v1::EDGE_TYPE_UNSPECIFIED);
  Edits& RemoveEdge(const std::string& from, const std::string& to);
  Edits& AddVariable(const std::string& name, const Number& value);
  Edits& SetVariable(const std::string& name, const Number& value);
  Edits& AddCondition(const std::string& name, uint32_t default_value = 0);
  // Declares graph memory. Other buffers come from Context::CreateBuffer.
  Edits& AddBuffer(v1::BufferSpec buffer);
  // Makes the nodes that name one buffer use another of the same type and size.
  Edits& Bind(const std::string& name, const std::string& buffer);
  Edits& Add(v1::Edit edit);

  // Without the graph's name.
  const v1::EditGraphRequest& request() const { return request_; }

 private:
  v1::EditGraphRequest request_;
};

}  // namespace gpugraph::client
