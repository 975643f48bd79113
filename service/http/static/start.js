// With no validator, the page sends the document to no outside host.
globalThis.SwaggerUIBundle({ url: "openapi.json", dom_id: "#docs", validatorUrl: null });
