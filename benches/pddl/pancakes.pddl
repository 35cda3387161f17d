; Pattern databases take no conditional effects, so a flip is paid for once and then swaps pair by pair.
(define (domain puzzle)
  (:requirements :strips :action-costs)
  (:predicates (at ?place ?size) (hand ?pair) (idle ?pair) (outermost ?pair) (swaps ?pair ?a ?b ?next))
  (:functions (total-cost))
  (:action flip
    :parameters (?rest ?pair)
    :precondition (and (idle ?rest) (hand ?rest) (outermost ?pair))
    :effect (and (hand ?pair) (not (hand ?rest)) (increase (total-cost) 1)))
  (:action swap
    :parameters (?pair ?a ?b ?next ?x ?y)
    :precondition (and (hand ?pair) (swaps ?pair ?a ?b ?next) (at ?a ?x) (at ?b ?y) (not (= ?x ?y)))
    :effect (and (hand ?next) (at ?a ?y) (at ?b ?x) (not (hand ?pair)) (not (at ?a ?x)) (not (at ?b ?y)))))
