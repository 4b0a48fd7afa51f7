// Solution to lesson 8.
//
// In one language, shared words tie the comments to the articles. Text alone then finds the
// subjects, and the pairs add little.
//
// In two languages, the text has already grouped each side by subject. The pairs need only say
// which group goes with which, so two for each subject already lift the model far above chance.

#define main run_lesson
#include "../08_joint_training.cpp"
#undef main

int main(int argc, char** argv) try {
  course::Sample sample(course::sample_folder(argc, argv));
  std::printf("One language:\n");
  const double text_alone = train("text alone", sample, {.text = 1, .lambda = 0});
  const double both = train("both", sample, {.text = 1, .lambda = 10});

  translate_comments(sample.counts, sample.comments);
  translate_comments(sample.tf_idf, sample.comments);
  std::printf("Two languages, and 24 pairs:\n");
  const double few_alone = train("pairs alone", sample, {.text = 0, .lambda = 1, .pairs = 24});
  const double few = train("both", sample, {.text = 1, .lambda = 10, .pairs = 24});

  course::Claims claims;
  claims.check(text_alone > 0.6 && both < text_alone + 0.2,
               "in one language, the text does most of the work");
  claims.check(few > 0.28 && few > few_alone + 0.1, "in two, the text makes a few pairs go far");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
