rules:
  - kind: logic-error
    any: ["nest can't resolve dependencies of", "nest cannot create the * instance"]
    source: NestJS, as its users' logs show it
    match:
      - "[Nest] 1 - 03/14/2026, 7:00:00 AM ERROR [ExceptionHandler] Nest can't resolve dependencies of the CartService (?)."
    no_match: ["[Nest] 1 - 03/14/2026, 7:00:00 AM ERROR [ExceptionHandler] Can't resolve the cart"]
