#include "analyzers/frontend/host/machine.h"

namespace warpsight {
namespace {

// A loop runs for at most this long; then whatever it writes becomes unknown.
constexpr int kMostIterations = 65;
constexpr int64_t kPlainLoopSteps = 3'000;
// A loop of launches or memory operations ends once this many iterations show nothing new.
constexpr int kDullIterations = 2;
// A loop over scalars with an undecided test becomes a chain of choices: enough for a logarithm.
constexpr int kUndecidedIterations = 33;

}  // namespace

void Machine::branch(Term test, const std::function<void()>& then,
                     const std::function<void()>& otherwise) {
  if (!memory_.alive) return;
  if (const auto known = memory_.decide(test)) return *known ? then() : otherwise();
  Join join = memory_.open();
  memory_.assume(test);
  then();
  memory_.leave(join);
  memory_.rewind(join);
  memory_.assume(terms_.negate(test));
  otherwise();
  memory_.close(join);
}

void Machine::declare(const clang::VarDecl* variable) {
  bind(variable);
  // A tuple's parts are references that calls of `get` give.
  if (const auto* whole = dyn_cast<clang::DecompositionDecl>(variable)) {
    for (const clang::BindingDecl* part : whole->bindings()) {
      if (const clang::VarDecl* holder = part->getHoldingVar()) bind(holder);
    }
  }
}

void Machine::bind(const clang::VarDecl* variable) {
  if (variable->hasGlobalStorage()) return;
  const Expr* value = variable->getInit();
  if (variable->getType()->isReferenceType() && value) {
    const Term referent = lvalue(value);
    frame().variables[variable] = referent;
    return;
  }
  // Compilers build the variable that is returned in its final place, and some code relies on that.
  const Term address = variable->isNRVOVariable() && frame().call && frame().result != 0
                           ? frame().result
                           : values_.temporary(variable->getType(), variable->getNameAsString());
  frame().variables[variable] = address;
  if (!value) return;
  if (!variable->getType()->isScalarType()) return initialize(address, value);
  const Term scalar = loose_sizes_.loosen(rvalue(value), variable);
  values_.name_after(scalar, variable->getNameAsString());
  values_.store(address, variable->getType(), scalar);
}

void Machine::run_switch(const clang::SwitchStmt* statement) {
  execute(statement->getInit());
  execute(statement->getConditionVariableDeclStmt());
  const Term value = rvalue(statement->getCond());
  const auto* body = dyn_cast<clang::CompoundStmt>(statement->getBody());
  if (!body || !memory_.alive) return;

  Join join = memory_.open();
  Join* const outer = std::exchange(frame().breaks, &join);
  const auto run_from = [&](size_t first, Term test) {
    memory_.rewind(join);
    if (memory_.decide(test) == false) return void(memory_.alive = false);
    memory_.assume(test);
    for (size_t i = first; i < body->size(); ++i) execute(body->body_begin()[i]);
    memory_.leave(join);
  };
  Term unmatched = number(1, 1);
  size_t otherwise = body->size();
  for (size_t i = 0; i < body->size(); ++i) {
    Term matches = number(0, 1);
    for (const auto* label = dyn_cast<clang::SwitchCase>(body->body_begin()[i]); label;
         label = dyn_cast<clang::SwitchCase>(label->getSubStmt())) {
      const auto* valued = dyn_cast<clang::CaseStmt>(label);
      if (!valued) otherwise = i;
      if (!valued) continue;
      const Term test = terms_.make(
          Op::Eq, 1, value, terms_.make(Op::Copy, terms_.bits(value), rvalue(valued->getLHS())));
      memory_.rewind(join);
      const auto known = memory_.decide(test);
      matches = terms_.make(Op::Or, 1, matches, known ? number(*known, 1) : test);
    }
    unmatched = terms_.make(Op::And, 1, unmatched, terms_.negate(matches));
    run_from(i, matches);
  }
  run_from(otherwise, unmatched);
  frame().breaks = outer;
  memory_.close(join);
}

void Machine::run_iteration(const LoopParts& loop) {
  Join join = memory_.open();
  Join* const outer = std::exchange(frame().continues, &join);
  execute(loop.variable);
  execute(loop.body);
  frame().continues = outer;
  memory_.close(join);
  execute(loop.increment);
}

// One iteration stands for all.
void Machine::run_undecided(const LoopParts& loop, Term test) {
  const Join start = memory_.open();
  memory_.assume(test);
  run_iteration(loop);
  if (!memory_.alive) memory_.rewind(start);
  memory_.drop_conditions(start);
}

void Machine::run_loop(const LoopParts& loop) {
  const CallGraph::Summary& summary = run_.graph.summary(loop.whole);
  const bool eventful = run_.graph.has_events(summary);
  Join join = memory_.open();
  join.choice = false;
  Join* const outer = std::exchange(frame().breaks, &join);
  run_.loops.push_back(++loop_runs_);
  const int64_t steps_at_start = run_.steps_left;
  bool finished = false;
  std::vector<Writes> turns;
  bool varies = false;  // the last turn launched with new arguments
  for (int iteration = 0, dull = 0; memory_.alive && !finished; ++iteration) {
    const bool enough =
        iteration == kMostIterations ||
        (eventful ? dull >= kDullIterations && (run_.graph.can_launch(summary) || iteration >= 8) &&
                        iteration >= 3
                  : steps_at_start - run_.steps_left > kPlainLoopSteps);
    if (enough && eventful && !summary.jumps && run_last_turn(loop, turns)) break;
    const Join turn = memory_.open();
    const bool tests = loop.condition && (loop.tests_first || iteration > 0);
    const Term test = tests ? condition(loop.condition) : number(1, 1);
    const auto known = memory_.decide(test);
    finished = known == false;
    if (finished || iteration == kMostIterations || (enough && !varies)) break;
    if (!known && !summary.scalar_only) {
      run_undecided(loop, test);
      break;
    }
    if (!known && iteration >= kUndecidedIterations) {
      memory_.assume(terms_.negate(test));
      finished = true;
      break;
    }
    if (!known) branch(test, [] {}, [&] { memory_.leave(join); });
    const int64_t before = run_.discoveries;
    const int64_t variations = run_.variations;
    run_iteration(loop);
    varies = run_.variations != variations;
    if (eventful) turns.push_back(memory_.written_since(turn, join));
    dull = run_.discoveries == before ? dull + 1 : 0;
  }
  if (!finished) memory_.forget_since(join);
  // A launch that only some later turn makes is found with the counters unknown.
  const auto is_missed = [&](const clang::CallExpr* event) {
    return is_launch(event) && !run_.reached.contains(event);
  };
  if (!finished && memory_.alive && turns.size() >= 3 && llvm::any_of(summary.events, is_missed)) {
    run_undecided(loop, number(1, 1));
    memory_.forget_since(join);
  }
  run_.loops.pop_back();
  frame().breaks = outer;
  memory_.close(join);
}

void Machine::run_range_for(const clang::CXXForRangeStmt* statement) {
  execute(statement->getInit());
  execute(statement->getRangeStmt());
  const auto* range =
      dyn_cast_if_present<clang::VarDecl>(statement->getRangeStmt()->getSingleDecl());
  const clang::VarDecl* item = statement->getLoopVariable();
  const clang::CXXRecordDecl* record =
      range ? range->getType().getNonReferenceType()->getAsCXXRecordDecl() : nullptr;
  // A vector's iterators have no bodies here; library.cpp keeps its data and its size.
  const auto vector =
      record && record->getName() == "vector" ? terms_.value(variable(range)) : std::nullopt;
  const auto count = vector ? terms_.value(memory_.load(*vector + 8, 8)) : std::nullopt;
  if (count && *count < kMostIterations && item->getInit() &&
      item->getInit()->getType()->isScalarType()) {
    const QualType type = clang::cast<clang::ClassTemplateSpecializationDecl>(record)
                              ->getTemplateArgs()[0]
                              .getAsType();
    const Term data = values_.load(number(*vector), context_.VoidPtrTy, [] { return "data"; });
    Join join = memory_.open();
    Join* const outer = std::exchange(frame().breaks, &join);
    for (int64_t i = 0; i < static_cast<int64_t>(*count); ++i) {
      frame().variables[item] = add(data, i * size_of(context_, type));
      if (memory_.alive) run_iteration({.body = statement->getBody()});
    }
    frame().breaks = outer;
    return memory_.close(join);
  }
  execute(statement->getBeginStmt());
  execute(statement->getEndStmt());
  if (!statement->getCond()) return;
  run_loop({statement, statement->getCond(), statement->getBody(), statement->getInc(),
            statement->getLoopVarStmt()});
}

void Machine::execute(const clang::Stmt* statement) {
  if (--run_.steps_left < 0) memory_.alive = false;
  if (!statement || !memory_.alive) return;
  if (const auto* expression = dyn_cast<Expr>(statement)) return discard(expression);
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
    for (const clang::Decl* declaration : declarations->decls()) {
      if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) declare(variable);
    }
  } else if (const auto* choice = dyn_cast<clang::IfStmt>(statement); choice && choice->getCond()) {
    execute(choice->getInit());
    execute(choice->getConditionVariableDeclStmt());
    branch(
        condition(choice->getCond()), [&] { execute(choice->getThen()); },
        [&] { execute(choice->getElse()); });
  } else if (const auto* exit = dyn_cast<clang::ReturnStmt>(statement)) {
    const clang::VarDecl* named = exit->getNRVOCandidate();
    if (!named || !named->isNRVOVariable() || frame().variables[named] != frame().result)
      initialize_member(frame().result, frame().function->getReturnType(), exit->getRetValue());
    memory_.leave(*frame().returns);
  } else if (const auto* counted = dyn_cast<clang::ForStmt>(statement)) {
    execute(counted->getInit());
    run_loop({counted, counted->getCond(), counted->getBody(), counted->getInc()});
  } else if (const auto* guarded = dyn_cast<clang::WhileStmt>(statement)) {
    run_loop({guarded, guarded->getCond(), guarded->getBody()});
  } else if (const auto* repeated = dyn_cast<clang::DoStmt>(statement)) {
    // `do { } while (0)` is a macro's way to be one statement, and no loop.
    const bool once = isa<clang::IntegerLiteral, clang::CXXBoolLiteralExpr>(
                          repeated->getCond()->IgnoreParenImpCasts()) &&
                      terms_.value(condition(repeated->getCond())) == 0;
    if (!once)
      return run_loop({.whole = repeated,
                       .condition = repeated->getCond(),
                       .body = repeated->getBody(),
                       .tests_first = false});
    Join join = memory_.open();
    Join* const outer = std::exchange(frame().breaks, &join);
    run_iteration({.body = repeated->getBody()});
    frame().breaks = outer;
    memory_.close(join);
  } else if (const auto* range = dyn_cast<clang::CXXForRangeStmt>(statement)) {
    run_range_for(range);
  } else if (const auto* cases = dyn_cast<clang::SwitchStmt>(statement)) {
    run_switch(cases);
  } else if (const auto* label = dyn_cast<clang::SwitchCase>(statement)) {
    execute(label->getSubStmt());
  } else if (isa<clang::BreakStmt, clang::ContinueStmt>(statement)) {
    Join* target = isa<clang::BreakStmt>(statement) ? frame().breaks : frame().continues;
    if (target) memory_.leave(*target);
  } else if (isa<clang::GotoStmt>(statement)) {
    run_.lost_a_free = true;  // nearly always a jump to clean up after a failure
    memory_.alive = false;
  } else if (const auto* attempt = dyn_cast<clang::CXXTryStmt>(statement)) {
    execute(attempt->getTryBlock());
  } else if (isa<clang::CompoundStmt, clang::LabelStmt, clang::AttributedStmt>(statement)) {
    for (const clang::Stmt* child : statement->children()) execute(child);
  }
}

}  // namespace warpsight
