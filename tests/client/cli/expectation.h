// What the first line of an example expects, and the errors that the CLI reported, in one form.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

namespace gpugraph::test {

// For each error, its code and its nodes.
using Errors = std::multiset<std::multiset<std::string>>;

// The files of `folder` that end in `extension`, without it.
std::vector<std::string> StemsIn(const std::filesystem::path& folder, const std::string& extension);
std::vector<std::string> ExampleNames();

// The object after "# expect:".
nlohmann::json Expectation(const std::string& example);
Errors ExpectedErrors(const std::string& example);
Errors ErrorsIn(const nlohmann::json& findings);

}  // namespace gpugraph::test
