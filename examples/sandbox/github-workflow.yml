# Copy this file to .github/workflows/, and the typescript directory to sandbox-driver/.
# Set the repository variable NAMEBETA_MCP_REPOSITORY to the OWNER/NAME of a copy of namebeta-mcp.
name: MCP sandbox
on: [push, pull_request]
permissions:
  contents: read
jobs:
  sandbox:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.NAMEBETA_MCP_REPOSITORY }}
          path: namebeta-mcp
      - uses: actions/setup-go@v6
        with:
          go-version: "1.27"
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: go install -C namebeta-mcp ./cmd/namebeta-mcp && npm install --prefix sandbox-driver
      - run: namebeta-mcp sandbox test --junit sandbox.xml --expected-failures sandbox-driver/expected-failures.txt -- node sandbox-driver/driver.ts
