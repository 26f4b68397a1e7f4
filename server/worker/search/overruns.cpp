#include "server/worker/search/overruns.h"

#include <fmt/core.h>

namespace warpsight {
namespace {

// A host's bound above this is for the sake of an index's type, and not of an array.
constexpr uint64_t kGenerousBound = 65'536;
// Few arrays are too short for this, and few hosts refuse it.
constexpr uint64_t kLeastSize = 4;
constexpr size_t kMostSizesSkewed = 4;
constexpr uint64_t kSkew = 4;  // how many times the others the one long size is

class Overruns {
 public:
  Overruns(Prober& prober, const Wish& round, const Probe& base)
      : prober_(prober), round_(round), base_(base) {}

  void find() {
    for (const Fault& fault : base_.run().faults) {
      if (!is_new(fault)) continue;
      if (is_in_array(fault)) {
        for (const Term size : prober_.first_sizes()) {
          if (blames(size, fault, base_)) break;
        }
      } else if (holds_at_every_size(fault)) {
        report(fault, base_, "for ordinary sizes", 0);
      }
    }
    if (std::ranges::any_of(kernel_.program.accesses,
                            [&](const MemoryAccess& access) { return is_in_array(access); }))
      std::ranges::for_each(prober_.first_sizes(), [&](Term size) { try_bound(size); });
    if (prober_.sizes().size() > 1 && prober_.sizes().size() <= kMostSizesSkewed)
      std::ranges::for_each(prober_.sizes(), [&](Term size) { try_longer(size); });
  }

 private:
  bool is_new(const Fault& fault) const {
    const SourceRange& range = prober_.key_of(fault).second;
    const auto tells = [&](const Finding& finding) {
      return finding.rule == "out-of-bounds" &&
             (finding.range == range ||
              std::ranges::count(finding.related, range, &RelatedLocation::range) > 0);
    };
    return fault.kind == FaultKind::OutOfBounds && fault.cause == Cause::None &&
           std::ranges::none_of(prober_.result.findings, tells);
  }

  bool is_dynamic_shared(const MemoryAccess& access) const {
    return access.object != kNone && access.space == MemorySpace::Shared &&
           !kernel_.program.objects[access.object].bytes;
  }

  // One of a fixed size.
  bool is_in_array(const MemoryAccess& access) const {
    return access.object != kNone &&
           (kernel_.program.objects[access.object].bytes ||
            (is_dynamic_shared(access) && prober_.terms.value(kernel_.site.dynamic_shared_bytes)));
  }
  bool is_in_array(const Fault& fault) const {
    return is_in_array(kernel_.program.accesses[fault.access]);
  }

  // The launch's dynamic shared memory counts as one.
  const Buffer* buffer_of(const Fault& fault) const {
    if (is_dynamic_shared(kernel_.program.accesses[fault.access])) return &dynamic_shared_;
    const auto buffer = kernel_.site.buffers.find(region_of(fault.address));
    return buffer == kernel_.site.buffers.end() ||
                   kernel_.program.accesses[fault.access].object != kNone
               ? nullptr
               : &buffer->second;
  }
  bool is_sized_by(const Buffer& buffer, Term size) const {
    return prober_.involves({&buffer.bytes, 1}, size);
  }

  const Probe* with(Term size, uint64_t value) {
    Wish wish = round_;
    wish.pinned = {{size, value}};
    return prober_.probe(wish);
  }

  // The others are a fraction of it, so that the run is shorter than the round one.
  const Probe* with_longer(Term size) {
    Wish wish = round_;
    wish.size /= kSkew;
    wish.pinned = {{size, value_in(base_.shape, size)}};
    return prober_.probe(wish);
  }

  bool spares(const Probe* probe, const Fault& fault) const {
    return probe && probe->run().finished && probe->run().accesses[fault.access].ran &&
           !prober_.shows(*probe, prober_.key_of(fault));
  }

  void report(const Fault& fault, const Probe& witness, const std::string& condition, Term cause,
              const std::function<void(Finding&)>& amend = {}) {
    const auto is_it = [&](const Fault& other) {
      return prober_.key_of(other) == prober_.key_of(fault);
    };
    for (Finding& finding : prober_.findings_of(witness, is_it)) {
      if (amend) amend(finding);
      if (kernel_.site.unseen_dispatch) finding.severity = Severity::Hint;
      const std::string kind = finding.severity == Severity::Hint ? "outgrown" : finding.rule;
      prober_.report_once(std::move(finding), witness, condition, kind, cause);
    }
  }

  // The largest value of `size` that the host accepts, if it names one.
  std::optional<uint64_t> host_bound(Term size) const {
    const Terms& terms = prober_.terms;
    std::set<uint64_t> named;
    for (const Term term : terms.closure(kernel_.site.conditions)) {
      const TermNode& test = terms[term];
      if (!is_comparison(test.op) || !prober_.involves({&term, 1}, size)) continue;
      const uint64_t bound = terms.value(test.a).value_or(terms.value(test.b).value_or(0));
      if (bound > kLeastSize && bound <= kGenerousBound) named.insert({bound - 1, bound});
    }
    const auto accepts = [&](uint64_t value) {
      return prober_
          .shape_for({.size = kLeastSize * 4,
                      .other = kLeastSize * 4,
                      .set = round_.set,
                      .pinned = {{size, value}},
                      .past_limits = true})
          .accepted;
    };
    if (named.empty() || accepts(2 * kGenerousBound)) return std::nullopt;
    const auto bound = std::find_if(named.rbegin(), named.rend(), accepts);
    // A test for a multiple may refuse the next value, but not the double too.
    return bound == named.rend() || accepts(2 * *bound) ? std::nullopt : std::optional(*bound);
  }

  void try_bound(Term size) {
    const std::optional<uint64_t> bound = host_bound(size);
    const Probe* at_bound =
        bound && *bound > value_in(base_.shape, size) ? with(size, *bound) : nullptr;
    if (!at_bound) return;
    for (const Fault& fault : at_bound->run().faults) {
      if (is_new(fault) && is_in_array(fault)) blames(size, fault, *at_bound);
    }
  }

  // Reports an array's overrun if a smaller value of this one size ends it. The code means the size
  // to work if the host checks it against a larger bound, and otherwise has a precondition.
  bool blames(Term size, const Fault& fault, const Probe& failing) {
    uint64_t fits = kLeastSize;
    if (!spares(with(size, fits), fault)) fits *= kLeastSize * 2;
    const uint64_t most = value_in(failing.shape, size);
    if (fits >= most || !spares(with(size, fits), fault)) return false;
    const Probe* witness = &failing;
    for (uint64_t value = 2 * fits; value < most && witness == &failing; value *= 2) {
      const Probe* tried = with(size, value);
      if (spares(tried, fault)) fits = value;
      if (tried && prober_.shows(*tried, prober_.key_of(fault))) witness = tried;
    }
    const std::string& name = prober_.name_of(size);
    const std::optional<uint64_t> bound = host_bound(size);
    const Probe* next = bound ? nullptr : with(size, fits + 1);
    const bool is_limit = next && prober_.shows(*next, prober_.key_of(fault));
    if (is_limit)
      prober_.result.preconditions.push_back(fmt::format("`{}` is at most {}", name, fits));
    const std::string condition = fmt::format(
        "when `{}` is {}{}, but not when it is {}", name, value_in(witness->shape, size),
        bound ? ", which the host code lets through" : "", fits);
    report(fault, *witness, condition, size, [&](Finding& finding) {
      if (!bound) finding.severity = Severity::Hint;
      if (is_limit)
        finding.fixes = {host_check(kernel_, fmt::format("{} <= {}", name, fits),
                                    fmt::format("`{}` is at most {}", name, fits))};
    });
    return true;
  }

  // Whether a buffer is overrun even where it is as large as it can be for the work: with the
  // numbers that do not size it at their least, and with each that does longer than the rest.
  bool holds_at_every_size(const Fault& fault) {
    const Buffer* buffer = buffer_of(fault);
    if (!buffer || prober_.sizes().size() > kMostSizesSkewed) return false;
    const auto shows = [&](const Probe* probe) {
      return probe && prober_.shows(*probe, prober_.key_of(fault));
    };
    Wish roomy = round_;
    std::vector<Term> own;
    for (const Term number : prober_.numbers()) {
      if (is_sized_by(*buffer, number)) {
        own.push_back(number);
      } else {
        roomy.preferred[number] = 1;
      }
    }
    // Where the work does not grow with its sizes, it may be meant for larger ones.
    const auto sizes_work = [&](Term size) {
      return prober_.involves(kernel_.site.grid, size) || prober_.belief(size).any_size;
    };
    return std::ranges::any_of(own, sizes_work) && shows(prober_.probe(roomy)) &&
           (own.size() == 1 ||
            std::ranges::all_of(own, [&](Term size) { return shows(with_longer(size)); }));
  }

  // Equal sizes hide an index that has one in place of another.
  void try_longer(Term size) {
    const auto is_at_stake = [&](const auto& entry) { return is_sized_by(entry.second, size); };
    const Probe* longer =
        std::ranges::any_of(kernel_.site.buffers, is_at_stake) ? with_longer(size) : nullptr;
    if (!longer) return;
    for (const Fault& fault : longer->run().faults) {
      const Buffer* buffer = is_new(fault) && spares(&base_, fault) ? buffer_of(fault) : nullptr;
      if (buffer && (is_sized_by(*buffer, size) || is_made_for_another_side(*buffer, fault, size)))
        report(fault, *longer,
               fmt::format("when `{}` is larger than the other sizes, but not when they are equal",
                           prober_.name_of(size)),
               size);
    }
  }

  // Whether the host made an output for one side of a matrix, and it is filled along `side`.
  bool is_made_for_another_side(const Buffer& output, const Fault& fault, Term side) const {
    const std::vector<Term> sizes = prober_.terms.symbols_in({&output.bytes, 1});
    const auto has_both = [&](const auto& entry) {
      return is_sized_by(entry.second, side) &&
             std::ranges::all_of(sizes, [&](Term size) { return is_sized_by(entry.second, size); });
    };
    return kernel_.program.accesses[fault.access].kind != AccessKind::Load && !sizes.empty() &&
           std::ranges::any_of(kernel_.site.buffers, has_both);
  }

  Prober& prober_;
  const KernelFacts& kernel_ = prober_.kernel;
  const Wish& round_;
  const Probe& base_;
  const Buffer dynamic_shared_{.bytes = kernel_.site.dynamic_shared_bytes};
};

}  // namespace

void find_overruns(Prober& prober, const Wish& round, const Probe& base) {
  Overruns(prober, round, base).find();
}

}  // namespace warpsight
