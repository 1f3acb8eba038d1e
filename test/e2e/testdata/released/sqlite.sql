-- A dump of a database written by commit 7e761b4, with the test-only credentials in sqlite.json. Never edit it.
CREATE TABLE records (key TEXT PRIMARY KEY, value BLOB NOT NULL, expires INTEGER) STRICT, WITHOUT ROWID;
CREATE TABLE counters (key TEXT PRIMARY KEY, value BLOB NOT NULL, expires INTEGER) STRICT, WITHOUT ROWID;
CREATE INDEX records_expires ON records (expires) WHERE expires IS NOT NULL;
CREATE INDEX counters_expires ON counters (expires) WHERE expires IS NOT NULL;
INSERT INTO records VALUES ('key:pv65ldpj2xlg', CAST('{"account":"alice","sha256":"jYNOkPEidpq+S5JKMMYdVdFv9eMjETDEcIwk38pG44M=","created":"2027-01-08T10:47:25.527497722Z"}' AS BLOB), NULL);
INSERT INTO records VALUES ('key:rya4cs3lqowp', CAST('{"account":"owner","sha256":"GZ14vzB5+QD9lPMO6zMYtNp6GrZWFVsbz1LUIvkAcSk=","created":"2027-01-08T10:47:25.390671513Z"}' AS BLOB), NULL);
INSERT INTO records VALUES ('key:tc52rljxwk2s', CAST('{"account":"bob","sha256":"1uzigcP4ONPupuZMPm7m+NSWW99V2m/3cri5nY23sP0=","created":"2027-01-08T10:47:25.561155392Z","revoked":"2027-01-08T10:47:25.604135351Z"}' AS BLOB), NULL);
INSERT INTO records VALUES ('limits:alice', CAST('{"per_minute":25,"per_day":5}' AS BLOB), NULL);
INSERT INTO records VALUES ('oauth-client:D3LIRW5X75VUDNCB4JM4JSGJBW', CAST('{"client_id":"D3LIRW5X75VUDNCB4JM4JSGJBW","client_name":"Example host","redirect_uris":["https://host.example/callback"],"token_endpoint_auth_method":"client_secret_post","secret_hash":"KsABM/ddEZrsx6euIEfu0Px4Qc6RKL26EI6EQK21gv4="}' AS BLOB), 1807181246073418);
INSERT INTO records VALUES ('oauth-grant:GJHC4EZW5TXXWHYO5TKRKKWFXC', CAST('{"client":"D3LIRW5X75VUDNCB4JM4JSGJBW","account":"alice","key_id":"pv65ldpj2xlg","scopes":["domains:read"],"code_hash":"qMTfNv5cVdwtXYUsUx+SoRcJ6H78Hdkj2CEH1vJbNFg=","redirect_uri":"https://host.example/callback","challenge":"CrlVwe1WSHWuTQYh3iczmx3aS-faRx6C92k9_hNxl4A","family_hash":"apG9NgA6QGeXRAiifMtpVYU3kswxUjOaTq8CS42CSws=","refresh_hash":"Vpvpj1chWQH9foGeOzp1yIZmdC2g026llNfR6DEBKbo=","rotations":[{"spent_hash":"nYF0WlF3vnT380tlQl9n1Enn9dchajetGnRf831Kiz0=","salt":"FEWSEWKFYAJSBJZK46E2NUQ2QI","at":"2027-01-08T10:47:26.096278007Z"}]}' AS BLOB), 1801997246096300);
INSERT INTO records VALUES ('oauth-signing:ring', CAST('[{"jwk":{"use":"sig","kty":"EC","kid":"WAOTLBQWA5LMR5XAVXIIK5PPUH","crv":"P-256","alg":"ES256","x":"MHGYQuM4X7W2Y5DL3-gIXNcfAbzJBSsNL-kbftH2Dok","y":"xWjbbT9R8lBw6fJrNETa1fAt4ndypUAvHmGa0DKSB1o","d":"vaU5J50RXdfZrgyIVKXlMPUcQXf0Wx7cRpB5sztxH_M"}},{"jwk":{"use":"sig","kty":"EC","kid":"QQA56IW7XAYP7KERFKFGAY7LLJ","crv":"P-256","alg":"ES256","x":"zIg3Vj3HwC-BFYuOL632JrhEkEyMwZ67ELQ5oVxjd7I","y":"AKo2KpvkJ9R1U6CVxKD55dbwzjhhCteSL9QHiPAco9g"},"retired":"2027-01-08T10:47:26.13591539Z"}]' AS BLOB), NULL);
INSERT INTO counters VALUES ('rate:oauth-authorize:127.0.0.1', X'18f8c589debae7ab', 1799405247072495);
INSERT INTO counters VALUES ('rate:oauth-register:127.0.0.1', X'18f8c58acca2c9f4', 1799405251063892);
INSERT INTO counters VALUES ('usage:alice', X'000001a2f4e9ff080000000000000003000001a2f7beb4000000000000000003', 1799452800000000);
PRAGMA user_version = 1;
