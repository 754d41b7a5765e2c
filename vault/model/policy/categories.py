"""The default categories, each with the words that point to it."""

CATEGORIES = {
    "database": "databases?|postgres(?:ql)?|mysql|sqlite|mongo(?:db)?|redis|sql|pgbouncer|orm|migrations?",
    "api": "apis?|endpoints?|graphql|grpc|webhooks?|openapi|https?|rate.limit(?:s|ing)?",
    "devops": "docker(?:file)?|kubernetes|k8s|terraform|helm|deploy(?:s|ed|ments?)?|ci|pipelines?|nginx|aws",
    "frontend": "frontend|css|html|vue|svelte|vite|webpack|tailwind|[jt]sx|reactjs|browsers?",
    "testing": "pytest|jest|vitest|flaky|fixtures?|(?:unit|smoke|integration|e2e) tests?|test suites?",
    "security": "auth(?:entication|orization)?|oauth|jwt|xss|csrf|cve|tls|encryption|vulnerabilit(?:y|ies)",
    "performance": "latency|throughput|caching|cache|profil(?:er|ing)|benchmarks?|memory leaks?",
    "version-control": "git|rebase|pull requests?|worktrees?|merge conflicts?|squash",
}
