import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellQuoted } from '../../../text/shell-command.js';
import type { RunnerContext } from '../runner.js';

/**
 * A script that makes RSpec and Minitest write reports. Ruby preloads it, and it hooks into the reporter once that is
 * defined. It requires no library, since that could clash with the version that Bundler wants.
 */
const LISTENER = String.raw`module FixIssueListener
  def self.json(value)
    return value.to_s if value == true || value == false
    text = value.to_s.dup.force_encoding('UTF-8').scrub[0, 4000]
    '"' + text.gsub(/["\\\x00-\x1f]/) { |char| format('\u%04x', char.ord) } + '"'
  end

  def self.write(key, lines)
    texts = lines.map { |line| '{' + line.reject { |_, v| v.nil? }.map { |k, v| json(k) + ':' + json(v) }.join(',') + "}\n" }
    File.open(File.join(__dir__, "#{key}-#{Process.pid}.jsonl"), 'a') { |file| file.write(texts.join) }
  rescue StandardError
    nil
  end

  # Runners that the tests start must not report.
  def self.start(key)
    ENV['RUBYOPT'] = ENV['RUBYOPT'].to_s.sub("-r#{__FILE__}", '').strip
    write(key, [])
  end

  module ForRSpec
    def start(expected, *)
      FixIssueListener.start('rspec')
      @listener_expected = expected
      super
    end

    def notify_non_example_exception(error, description)
      file = description[/while loading (\S+\.rb)/, 1] || description
      @listener_failed = true
      FixIssueListener.write('rspec', [{ name: file, kind: 'file', outcome: 'failed', message: "#{error.class}: #{error.message}" }])
      super
    end

    def finish(*)
      begin
        # Sort them, since the order may be random and tests with the same name are numbered.
        lines = examples.sort_by { |one| [one.id[/.*\[/], one.id[/[\d:]+\]\z/].split(':').map(&:to_i)] }.map do |one|
          error = one.execution_result.exception
          { name: one.full_description, file: File.expand_path(one.metadata[:rerun_file_path]),
            outcome: { passed: 'passed', failed: 'failed' }.fetch(one.execution_result.status, 'skipped'),
            message: error && "#{error.class}: #{error.message}",
            inSetup: error && error.backtrace.to_a.any? { |frame| frame =~ /run_before_(example|context_hooks)/ } }
        end
        left = examples.size < @listener_expected.to_i || examples.any? { |one| one.execution_result.status.nil? }
        FixIssueListener.write('rspec', lines + [{ testsLeft: left || (!!@listener_failed && examples.empty?) }])
      rescue StandardError
        nil
      end
      super
    end
  end

  module ForMinitest
    def start(*)
      unless FixIssueListener.instance_variable_get(:@reporter)
        FixIssueListener.instance_variable_set(:@reporter, self)
        FixIssueListener.start('minitest')
        @listener_results = []
      end
      super
    end

    def record(result)
      @listener_results << result if @listener_results
      super
    end

    def report(*)
      begin
        lines = @listener_results.sort_by(&:name).map do |one|
          error = one.failure
          { name: "#{one.respond_to?(:klass) ? one.klass : one.class}##{one.name.sub(/\Atest_\d{4}_/, '')}",
            outcome: one.skipped? ? 'skipped' : one.passed? ? 'passed' : 'failed',
            message: error && error.message,
            inSetup: error && error.backtrace.to_a.any? { |frame| frame =~ /[^\w](before_)?setup'\z/ } }
        end
        FixIssueListener.write('minitest', lines + [{ testsLeft: false }])
      rescue StandardError
        nil
      end
      super
    end
  end

  if RUBY_ENGINE == 'ruby'
    name_of = Module.instance_method(:name)
    listeners = { 'RSpec::Core::Reporter' => ForRSpec, 'Minitest::CompositeReporter' => ForMinitest }
    TracePoint.trace(:end) do |point|
      listener = listeners.delete(name_of.bind(point.self).call)
      point.self.send(:prepend, listener) if listener
    end
  end
end
`;

/** Writes the listener, and returns the shell assignment that makes Ruby load it. */
export async function installRubyListener({ scratch }: RunnerContext): Promise<string[]> {
  const file = join(scratch, 'listener.rb');
  // RUBYOPT has no quoting.
  if (/\s/.test(file)) return [];
  await writeFile(file, LISTENER);
  return [`RUBYOPT="\${RUBYOPT:+$RUBYOPT }"${shellQuoted(`-r${file}`)}`];
}

export const RUBY_PROJECT = /^(?:Gemfile|Rakefile|\.rspec|spec)$|\.(?:gemspec|rb)$/;
