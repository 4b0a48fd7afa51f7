#pragma once

#include <cstddef>
#include <span>

#include "topiccomment/models/trainer.hpp"

namespace topiccomment::detail {

/// An objective of any type, so that one compiled Trainer serves all the topic models. It costs a
/// few virtual calls a step.
template <Device D>
class AnyObjective {
 public:
  virtual ~AnyObjective() = default;

  virtual Parameters<D>& parameters() = 0;
  virtual std::size_t examples() const = 0;
  virtual std::size_t batch_size() const = 0;
  virtual BatchSplit split() const = 0;
  virtual bool is_bucketed() const = 0;
  virtual void arrange(std::span<std::size_t> order, Random random) const = 0;
  virtual void load(std::span<const std::size_t> batch, Random random) = 0;
  virtual LossTerms<Scalar<D>> loss(Tape<D>& tape) = 0;
};

/// The objective must outlive this.
template <Device D, Objective<D> O>
requires(!Validated<O>) class ObjectiveRef final : public AnyObjective<D> {
 public:
  explicit ObjectiveRef(O& objective) : objective_(objective) {}

  Parameters<D>& parameters() override { return objective_.parameters(); }
  std::size_t examples() const override { return objective_.examples(); }
  std::size_t batch_size() const override { return objective_.batch_size(); }
  BatchSplit split() const override { return split_of(objective_); }
  bool is_bucketed() const override { return Bucketed<O>; }
  void arrange([[maybe_unused]] std::span<std::size_t> order,
               [[maybe_unused]] Random random) const override {
    if constexpr (Bucketed<O>) objective_.arrange(order, random);
  }
  void load(std::span<const std::size_t> batch, Random random) override {
    objective_.load(batch, random);
  }
  LossTerms<Scalar<D>> loss(Tape<D>& tape) override { return objective_.loss(tape); }

 private:
  O& objective_;
};

}  // namespace topiccomment::detail
