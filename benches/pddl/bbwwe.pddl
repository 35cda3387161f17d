; The optimal heuristics take no disjunctive goal, so there is a free last action for each final row.
(define (domain puzzle)
  (:requirements :strips :action-costs)
  (:constants CONSTANTS)
  (:predicates (holds ?cell ?tile) (reaches ?a ?b) (is-gap ?tile) (is-tile ?tile) (done))
  (:functions (total-cost) (price ?a ?b))
  (:action move
    :parameters (?tile ?gap ?from ?to)
    :precondition (and (is-tile ?tile) (is-gap ?gap) (reaches ?from ?to)
                       (holds ?from ?tile) (holds ?to ?gap))
    :effect (and (holds ?to ?tile) (holds ?from ?gap) (not (holds ?from ?tile)) (not (holds ?to ?gap))
                 (increase (total-cost) (price ?from ?to))))
  ACTIONS)
