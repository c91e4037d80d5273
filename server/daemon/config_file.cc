#include "server/daemon/config_file.h"

#include <yaml-cpp/yaml.h>

#include <CLI/Config.hpp>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace gpugraph {
namespace {

// It throws, as that is how CLI11 learns of a mistake.
class YamlConfig final : public CLI::ConfigBase {
 public:
  explicit YamlConfig(const CLI::App& app) : app_(app) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& file) const override {
    std::vector<CLI::ConfigItem> settings;
    std::set<std::string> seen;
    for (const YAML::Node& document : Parse(file)) {
      if (document.IsNull()) continue;
      if (!document.IsMap()) Refuse(document.Mark(), "Write `FLAG: VALUE` on each line.");
      for (const auto& entry : document) {
        const std::string& key = entry.first.Scalar();
        if (!seen.insert(key).second) Refuse(entry.first.Mark(), Quote(key) + " is given twice.");
        std::vector<std::string> values = Values(entry.first, entry.second);
        if (!values.empty()) settings.push_back({.name = key, .inputs = std::move(values)});
      }
    }
    return settings;
  }

 private:
  std::vector<YAML::Node> Parse(std::istream& file) const {
    try {
      return YAML::LoadAll(file);
    } catch (const YAML::Exception& mistake) {
      Refuse(mistake.mark, Printable(mistake.msg) + ".");
    }
  }

  const CLI::Option& FlagOf(const YAML::Node& key) const {
    std::map<std::string, const CLI::Option*> flags;
    for (const CLI::Option* flag : app_.get_options()) {
      if (flag->get_configurable()) flags[flag->get_single_name()] = flag;
    }
    if (const auto found = flags.find(key.Scalar()); found != flags.end()) return *found->second;
    Refuse(key.Mark(), absl::StrCat("There is no key ", Quote(key.Scalar()), ".",
                                    DidYouMeanKey(key.Scalar(), flags)));
  }

  std::vector<std::string> Values(const YAML::Node& key, const YAML::Node& value) const {
    const CLI::Option& flag = FlagOf(key);
    if (flag.get_expected_min() == 0) {
      bool on = false;
      if (YAML::convert<bool>::decode(value, on)) return {on ? "true" : "false"};
      Refuse(key.Mark(), Quote(key.Scalar()) + " is true or false.");
    }
    if (value.IsScalar()) return {value.Scalar()};
    const bool repeats = flag.get_expected_max() > 1;
    if (repeats && value.IsSequence() &&
        std::all_of(value.begin(), value.end(), [](const auto& item) { return item.IsScalar(); })) {
      return value.as<std::vector<std::string>>();
    }
    Refuse(key.Mark(), Quote(key.Scalar()) +
                           (repeats ? " takes a value, or a list of them." : " takes one value."));
  }

  [[noreturn]] void Refuse(const YAML::Mark& place, absl::string_view why) const {
    throw CLI::ConfigError(absl::StrCat(Printable(app_.get_config_ptr()->results().front()), ":",
                                        place.line + 1, ": ", why));
  }

  const CLI::App& app_;
};

}  // namespace

void AddConfigFlag(CLI::App& app) {
  app.set_config("--config", "", "A YAML file whose keys are these flags, without the first dashes")
      ->check(CLI::ExistingFile)
      ->option_text("FILE");
  app.config_formatter(std::make_shared<YamlConfig>(app));
}

}  // namespace gpugraph
