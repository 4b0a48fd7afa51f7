#pragma once

// The main job: read, train, suggest, save, load, export and reindex. all.hpp adds the others, and
// each header also stands alone.

#include "topiccomment/commenter/commenter.hpp"
#include "topiccomment/commenter/read_update.hpp"
#include "topiccomment/core/usable_cores.hpp"
#include "topiccomment/io/corpus_builder.hpp"
#include "topiccomment/io/export_index.hpp"
#include "topiccomment/io/read_records.hpp"

#ifdef TOPICCOMMENT_PRECOMPILED
#include "topiccomment/precompiled/main_job.hpp"
#endif
