#pragma once

// The main job and the others on the CPU: replies, evaluation, further training, vector files and
// approximate search.

#include "topiccomment/commenter/evaluate_linked.hpp"
#include "topiccomment/eval/evaluate.hpp"
#include "topiccomment/io/file_info.hpp"
#include "topiccomment/io/npy.hpp"
#include "topiccomment/io/reply_model_file.hpp"
#include "topiccomment/models/train_further.hpp"
#include "topiccomment/search/approximate_index.hpp"
#include "topiccomment/topiccomment.hpp"

#ifdef TOPICCOMMENT_PRECOMPILED
#include "topiccomment/precompiled/other_jobs.hpp"
#endif
