// Presents a run to people and to CI systems. Users' names stay text in every form.
#pragma once

#include "gates/compare/folders.hpp"
#include "gates/report/output_folder.hpp"
#include "gates/report/run.hpp"

namespace acrender::gates {

inline constexpr std::array<const char*, 3> presentation_files = {"report.html", "junit.xml", "summary.md"};
bool is_presentation(const std::string& name);

// Sets a check's status, message, measurements and notes.
void set_comparison(Check& check, Comparison comparison);

// "2 of 96 checks failed"
std::string headline(const Run& run);
// "draw 17 'barrel' (mesh) in pass 1 'world', attachment color0; blend is none / additive"
std::string summary_of(const Bisection& bisection);
// What a rule's state asks of the user; empty if nothing.
std::string_view advice_for(const RuleRecord& rule);
// The shell command that accepts the run's baseline failures; empty if it has none, or cannot be approved.
std::string approve_command(const Run& run, const base::Path& folder);

std::string terminal_report(const Run& run, const base::Path& folder);
std::string markdown_report(const Run& run, const base::Path& folder);
std::string junit_report(const Run& run);
// Reads the run's images, whose names are relative to `folder`.
void html_report(const Run& run, const base::Path& folder, const base::TextSink& sink);

// Before the work: exit 2 if the reports could not be written without loss.
void check_reports(const OutputFolder& folder);

// Writes presentation_files.
void write_reports(OutputFolder& folder, const Run& run);

// For `compare --report`: all the reports, and report.json.
void report_pairs(OutputFolder& folder, const std::string& title, const std::vector<PairResult>& pairs,
                  const CompareOptions& options);

}  // namespace acrender::gates
