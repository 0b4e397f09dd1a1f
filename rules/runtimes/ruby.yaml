rules:
  - kind: no-module
    any:
      ["cannot load such file", "in any of the sources", "can't find gem",
       "is not part of the bundle"]
    source: the strings and library of Ruby 3.1
    match: ["shop.rb:1:in `require': cannot load such file -- sidekiq (LoadError)"]
    no_match: ["ERROR cannot load such a large file"]

  - kind: import
    any: ["uninitialized constant * (nameerror)"]
    source: the strings and library of Ruby 3.1
    match: ["shop.rb:2:in `<main>': uninitialized constant Sidekiq (NameError)"]
    no_match: ["shop.rb:2:in `<main>': undefined local variable or method `cart' (NameError)"]

  - kind: deadlock
    any: ["no live threads left", "deadlock; recursive locking"]
    source: the strings and library of Ruby 3.1
    match: ["shop.rb:3:in `join': No live threads left. (fatal)"]
    no_match: ["ERROR no live sessions left"]

  - kind: stack-overflow
    any: ["stack level too deep", "systemstackerror"]
    source: the strings and library of Ruby 3.1
    match: ["shop.rb:2:in `add': stack level too deep (SystemStackError)"]
    no_match: ["ERROR nesting of 101 is too deep"]

markers:
  Signalled: ["signalexception: sigterm"]
  Aftermath: ["bundler: failed to load command"]

crash_reports:
  - opening: "[BUG] Segmentation fault"
    runtime: ruby
  - opening: "[BUG] Bus Error"
    runtime: ruby
  - opening: "[BUG] Illegal instruction"
    runtime: ruby
  - opening: "[BUG] Aborted"
    runtime: ruby
