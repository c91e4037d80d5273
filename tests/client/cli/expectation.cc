#include "tests/client/cli/expectation.h"

#include <algorithm>
#include <fstream>

#include "tests/client/cli/program.h"

namespace gpugraph::test {

std::vector<std::string> StemsIn(const std::filesystem::path& folder,
                                 const std::string& extension) {
  std::vector<std::string> stems;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == extension) stems.push_back(entry.path().stem());
  }
  std::ranges::sort(stems);
  return stems;
}

std::vector<std::string> ExampleNames() { return StemsIn(ExamplePath("graphs"), ".yaml"); }

nlohmann::json Expectation(const std::string& example) {
  std::string line;
  std::getline(std::ifstream(Example(example)), line);
  return nlohmann::json::parse(line.substr(line.find('{')));
}

Errors ExpectedErrors(const std::string& example) {
  return Expectation(example).value("errors", Errors());
}

Errors ErrorsIn(const nlohmann::json& findings) {
  Errors errors;
  for (const nlohmann::json& finding : findings) {
    if (finding["severity"] != "SEVERITY_ERROR") continue;
    auto words = finding["nodes"].get<std::multiset<std::string>>();
    words.insert(finding["code"].get<std::string>());
    errors.insert(words);
  }
  return errors;
}

}  // namespace gpugraph::test
