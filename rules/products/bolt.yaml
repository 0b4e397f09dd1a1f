rules:
  - kind: corrupt
    any: ["freepages: ", "page * already freed", "invalid freelist page"]
    frames: ["/bbolt.", "/bolt."]
    source: the strings of etcd 3.4, which holds bbolt
    match:
      - "panic: invalid freelist page: 0, page type is unknown<00>"
      - "panic: index out of range [9]\n\ngoroutine 1 [running]:\ngo.etcd.io/bbolt.(*Cursor).search()\n\t/src/cursor.go:9 +0x1d"
    no_match:
      - "panic: index out of range [9]\n\ngoroutine 1 [running]:\nmain.search()\n\t/src/main.go:9 +0x1d"
