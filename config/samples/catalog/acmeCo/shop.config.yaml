# The ciphertexts are made up, and decrypt to nothing.
address: mongodb+srv://shop.example.com
user: flow_reader
password_sops: ENC[AES256_GCM,data:bWFkZS11cCBwYXNzd29yZA==,iv:bWFkZS11cCBpdg==,tag:bWFkZS11cCB0YWc=,type:str]
database: shop
sops:
  gcp_kms:
    - resource_id: projects/example/locations/us-central1/keyRings/sops/cryptoKeys/example
      created_at: "2026-03-02T09:14:07Z"
      enc: bWFkZS11cCBkYXRhIGtleQ==
  lastmodified: "2026-03-02T09:14:07Z"
  mac: ENC[AES256_GCM,data:bWFkZS11cCBzaG9wIG1hYw==,iv:bWFkZS11cCBpdg==,tag:bWFkZS11cCB0YWc=,type:str]
  encrypted_suffix: _sops
  version: 3.13.1
