import { z } from 'zod'
import { ANSWERS } from '../api/answers.js'
import { VERSION } from '../base/version.js'
import type { Route } from './route.js'

function schemaOf(schema: z.ZodType, io: 'input' | 'output') {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io })
  return rest
}

function response(answer: string, description: string) {
  const content =
    answer in ANSWERS
      ? { 'application/json': { schema: { $ref: `#/components/schemas/${answer}` } } }
      : { [answer]: { schema: { type: 'string' } } }
  return { description, content }
}

function operation({ id, method, path, summary, input, answer }: Route) {
  const schema = input && schemaOf(input, 'input')
  const query = Object.entries((method === 'get' && schema?.properties) || {}).map(([name, property]) => {
    return { name, in: 'query', required: schema?.required?.includes(name) ?? false, schema: property }
  })
  const app = { name: 'app', in: 'path', required: true, schema: { type: 'string' } }
  return {
    operationId: id,
    summary,
    parameters: path.includes(':app') ? [app, ...query] : query,
    ...(method !== 'get' && { requestBody: { required: true, content: { 'application/json': { schema } } } }),
    responses: { 200: response(answer, 'Done'), default: response('error', 'Refused or failed') },
  }
}

function probe(operationId: string, summary: string, responses: object) {
  return { get: { operationId, summary, security: [], responses } }
}

/** The OpenAPI 3.1 document for `routes` and the two probes. */
export function openApiOf(routes: Route[]): object {
  const paths: Record<string, object> = {
    '/health': probe('getHealth', 'Whether the process runs', { 200: response('health', 'It runs') }),
    '/ready': probe('getReady', 'Whether it hears the fleet and knows the rules', {
      200: response('ready', 'Ready'),
      503: response('ready', 'Not ready'),
    }),
  }
  for (const route of routes) {
    const path = route.path.replace(':app', '{app}')
    paths[path] = { ...paths[path], [route.method]: operation(route) }
  }
  const schemas = Object.entries(ANSWERS).map(([name, schema]) => [name, schemaOf(schema, 'output')])
  return {
    openapi: '3.1.0',
    info: { title: 'hotkeep-detector', version: VERSION },
    security: [{ token: [] }, {}],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      schemas: Object.fromEntries(schemas),
    },
  }
}
