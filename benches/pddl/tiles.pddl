(define (domain puzzle)
  (:requirements :strips :action-costs)
  (:predicates (at ?tile ?cell) (blank ?cell) (beside ?a ?b))
  (:functions (total-cost))
  (:action slide
    :parameters (?tile ?from ?to)
    :precondition (and (at ?tile ?from) (blank ?to) (beside ?from ?to))
    :effect (and (at ?tile ?to) (blank ?from) (not (at ?tile ?from)) (not (blank ?to))
                 (increase (total-cost) 1))))
