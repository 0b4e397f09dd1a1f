markers:
  Harmless:
    ["antiforgery", "^error: libgssapi_krb5.so*", "^cannot load library libgssapi*",
     "error loading shared library libgssapi*"]
  Recovered: ["request finished * 200"]
