(define (domain puzzle)
  (:requirements :strips :action-costs)
  (:predicates (at ?cell) (joined ?a ?b))
  (:functions (total-cost) (length ?a ?b))
  (:action step
    :parameters (?from ?to)
    :precondition (and (at ?from) (joined ?from ?to))
    :effect (and (at ?to) (not (at ?from)) (increase (total-cost) (length ?from ?to)))))
