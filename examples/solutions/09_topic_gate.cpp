// Solution to lesson 9.
//
// Stop words are simply the commonest, and in so small a corpus the first 200 include each
// subject's main words, such as "dough". The gate is shut for those, so no topic can gain by voting
// for them. Baking even votes against "dough", since whenever its gate is open the word is another.
// The library therefore takes at most a tenth of a small vocabulary as stop words.

#define main run_lesson
#include "../09_topic_gate.cpp"
#undef main

int main(int argc, char** argv) try {
  const course::Sentences sentences(course::Sample(course::sample_folder(argc, argv)));
  Weights usual{sentences.words()};
  Weights many{sentences.words(), /*stop_words=*/200};
  train(usual, sentences);
  train(many, sentences);

  std::printf("Words that had a topic's strong vote, and are now grammar:\n");
  std::size_t swallowed = 0;
  for (std::size_t id = usual.stop_words; id < many.stop_words; ++id) {
    const auto vote = [&](std::size_t k) { return usual.beta.value(k, id); };
    if (vote(std::ranges::max(course::run_of(topics), {}, vote)) < 1) continue;
    std::printf(++swallowed % 10 == 0 ? " %s\n" : " %s",
                sentences.vocabulary.terms()[id].word.c_str());
  }
  std::printf("\n");
  course::Claims claims;
  claims.check(swallowed >= 8, "grammar swallows many subject words");
  claims.check(many.beta.value(0, sentences.id_of("dough")) < 0,
               "baking now votes against \"dough\"");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
