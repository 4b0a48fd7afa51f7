// Solution to lesson 13.
//
// With no mask, a word listens to the other comments' words too, so a comment's logits change with
// whatever shares its batch. Training would still run and the gradient check would still pass,
// which makes this mistake easy to miss.
//
// With every pair masked, all scores are equal and the softmax is flat. The model then takes the
// plain mean of its words' values, and gets only about half of the comments right. It has learned
// to leave the choice of words to the head, so the values of the other words are mostly noise.

#define main run_lesson
#include "../13_attention_classifier.cpp"
#undef main

int main(int argc, char** argv) try {
  const course::Sentences sentences(course::Sample(course::sample_folder(argc, argv)));
  const auto [seen, unseen] = sentences.split();
  Model model{sentences.words()};
  train(model, seen);

  tc::Tape tape(model.parameters.device(), tc::Mode::inference);
  const auto first_logits = [&](const Batch& batch) {
    return model(tape, batch).logits.slice(0, 1);
  };
  const auto alone = first_logits(Batch({unseen.data(), 1}));
  Batch both(Sentences{unseen.front(), unseen.back()});
  const float masked = tc::l2_penalty(tape, tc::add(tape, first_logits(both), alone, -1)).value[0];
  std::ranges::fill(both.apart, 0);
  const float unmasked =
      tc::l2_penalty(tape, tc::add(tape, first_logits(both), alone, -1)).value[0];

  double flat = 0;
  for (const course::Sentence& comment : unseen) {
    Batch batch({&comment, 1});
    std::ranges::fill(batch.apart, 1);
    const auto logits = first_logits(batch).value.elements();
    if (std::ranges::max(logits) == logits[comment.subject])
      flat += 1 / static_cast<double>(unseen.size());
  }
  const double usual = accuracy(model, unseen);
  std::printf("accuracy: %.0f%% with the head, %.0f%% with flat attention\n", 100 * usual,
              100 * flat);

  course::Claims claims;
  claims.check(masked < 1e-6F && unmasked > 0.01F,
               "only the mask keeps a neighbour out of the answer");
  claims.check(flat < 0.8 * usual, "the model relies on its head to choose the words");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
