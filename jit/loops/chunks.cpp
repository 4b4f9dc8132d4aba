#include "jit/loops/chunks.hpp"

#include "jit/llvm/operators.hpp"

namespace sinter::jit {

// The narrow loop runs while `position` is below `stop`, and otherwise the main loop.
void emit_chunks(const ChunkedLoop& loop) {
  Emitter& emitter = *loop.begin.emitter;
  const int chunk_size = loop.shape.elements();
  const Variable position = emitter.variable(loop.begin), stop = emitter.variable(loop.end);
  const Value last_chunk = loop.end - chunk_size;
  when(loop.begin <= last_chunk, Odds::Even, [&] { emitter.write(stop, loop.prepare()); });

  Block dispatch = emitter.new_block("dispatch"), main = emitter.new_block("main");
  Block retry = emitter.new_block("retry"), narrow = emitter.new_block("narrow");
  Block next = emitter.new_block("next"), done = emitter.new_block("done");
  emitter.jump(dispatch);
  emitter.enter(dispatch);
  emitter.branch(emitter.read(position) < emitter.read(stop), narrow, main);

  emitter.enter(main);
  const Value chunk_start = emitter.read(position);
  emitter.chunk = {loop.shape, {}, {}, retry};
  loop.main(chunk_start);
  const Value chunk_end = chunk_start + chunk_size;
  emitter.write(position, chunk_end);
  emitter.branch(chunk_end <= last_chunk, main, next, Odds::Usual);

  emitter.enter(retry);
  emitter.write(stop, emitter.read(position) + chunk_size);
  emitter.jump(dispatch);

  emitter.enter(narrow);
  const Shape one_vector{loop.shape.lanes, 1};
  const Value start = emitter.read(position), limit = emitter.read(stop);
  const Value size = min(limit - start, one_vector.lanes);
  emitter.chunk = {one_vector, size, first_lanes(size, one_vector)};
  loop.narrow(start);
  emitter.write(position, start + size);
  emitter.branch(start + size < limit, narrow, next);

  emitter.enter(next);
  const Value reached = emitter.read(position);
  emitter.write(stop, select(reached <= last_chunk, reached, loop.end));
  emitter.branch(reached < loop.end, dispatch, done);
  emitter.enter(done);
  emitter.chunk = {};
}

}  // namespace sinter::jit
