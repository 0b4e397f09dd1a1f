scope:
  banners:
    ["controller-runtime", "reconcileid", "controllerkind", "reconciler group", "reconciler kind",
     '"controller":', "controller=", '"controller"=']
  markers:
    Harmless: ["reconciler error"]
    WindingDown: ["workers finished", "wait completed"]

markers:
  Harmless: ["after stop sequence was engaged"]
  Fatal: ["problem running manager"]
  FalseSignal: ["shutdown signal received, waiting for all workers"]
