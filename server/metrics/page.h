// The samples of one scrape. Nothing outlasts it, so a series vanishes with what it describes.
#pragma once

#include <prometheus/metric_family.h>

#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "core/base/time_histogram.h"

namespace gpugraph::metrics {

// docs/metrics.md lists them all. A name is permanent once released.
struct Metric {
  absl::string_view name;
  absl::string_view help;
};

using Labels = std::vector<prometheus::ClientMetric::Label>;

Labels Plus(Labels labels, std::string name, std::string value);

class Page {
 public:
  void AddCounter(const Metric& metric, Labels labels, double value);
  void AddGauge(const Metric& metric, Labels labels, double value);
  void AddSummary(const Metric& metric, Labels labels, prometheus::ClientMetric::Summary summary);
  // In seconds.
  void AddHistogram(const Metric& metric, Labels labels, const TimeHistogram& times);

  // In Prometheus's text format.
  std::string Text() &&;

 private:
  prometheus::ClientMetric& Add(const Metric& metric, prometheus::MetricType type, Labels labels);

  std::map<absl::string_view, prometheus::MetricFamily> families_;
};

}  // namespace gpugraph::metrics
