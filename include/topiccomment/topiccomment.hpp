#pragma once

// All that the main job needs. Each header also stands alone.

#include "topiccomment/commenter/commenter.hpp"
#include "topiccomment/eval/evaluate.hpp"
#include "topiccomment/io/corpus_builder.hpp"
#include "topiccomment/io/file_info.hpp"
#include "topiccomment/io/npy.hpp"
#include "topiccomment/io/read_records.hpp"
#include "topiccomment/io/reply_model_file.hpp"
#include "topiccomment/models/train_further.hpp"
